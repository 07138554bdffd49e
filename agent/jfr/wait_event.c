#include "agent/jfr/wait_event.h"

#include "agent/jfr/scan.h"
#include "common/jfr/encode.h"

void wait_event_put(struct buffer *out, const struct wait_event *event) {
    const uint64_t not_given = (uint64_t)INT64_MIN; /* As the JDK writes it. */
    size_t event_start = event_begin_with_duration(out, event->type, &event->part);
    jfr_put(out, event->part.stack);
    jfr_put(out, event->part.object_class);
    if (event->type == JFR_THREAD_PARK) {
        jfr_put(out, not_given); /* timeout */
        jfr_put(out, not_given); /* until */
    } else {
        jfr_put(out, event->previous_owner);
    }
    jfr_put(out, event->address);
    size_t extension = event_begin_extension(out);
    event_put_mounted_and_context(out, &event->part);
    jfr_put(out, (uint64_t)event->part.weight);
    jfr_put(out, (uint64_t)event->waited_before);
    if (event->type == JFR_THREAD_PARK)
        jfr_put(out, event->previous_owner);
    event_end_with_extension(out, extension, event_start);
}

struct wait_event wait_event_read(enum jfr_type type, const uint8_t *fields) {
    struct wait_event event = {.type = type};
    event.part.ticks = (int64_t)scan_number(&fields);
    event.part.span = (int64_t)scan_number(&fields);
    event.part.thread = scan_number(&fields);
    event.part.stack = scan_number(&fields);
    event.part.object_class = scan_number(&fields);
    event.previous_owner = scan_number(&fields); /* For a park, this and the next are constants. */
    if (type == JFR_THREAD_PARK)
        scan_number(&fields);
    event.address = scan_number(&fields);
    fields += 2; /* The extension's size and type. */
    event.part.virtual_thread = scan_number(&fields);
    event.part.context.tag = scan_number(&fields);
    event.part.context.trace = scan_number(&fields);
    event.part.context.span = scan_number(&fields);
    event.part.weight = (int64_t)scan_number(&fields);
    event.waited_before = (int64_t)scan_number(&fields);
    if (type == JFR_THREAD_PARK)
        event.previous_owner = scan_number(&fields);
    return event;
}

bool wait_event_cut(struct wait_event *event, int64_t ticks) {
    struct sample_event *part = &event->part;
    int64_t early = ticks > part->ticks ? ticks - part->ticks : 0;
    if (early >= part->span)
        return false;
    part->weight -= part->weight / part->span * early;
    part->ticks += early;
    part->span -= early;
    event->waited_before += early;
    return true;
}
