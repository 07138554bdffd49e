#include "agent/jfr/event.h"

#include "agent/jfr/scan.h"
#include "common/jfr/encode.h"

size_t event_begin_extension(struct buffer *out) {
    size_t extension = out->size;
    jfr_put(out, 0);
    jfr_put(out, 0);
    return extension;
}

void event_end_with_extension(struct buffer *out, size_t extension, size_t start) {
    if (!out->failed)
        out->data[extension] = (uint8_t)(out->size - extension);
    jfr_end_event(out, start);
}

void event_put_mounted_and_context(struct buffer *out, const struct sample_event *event) {
    jfr_put(out, event->virtual_thread);
    jfr_put(out, event->context.tag);
    jfr_put(out, event->context.trace);
    jfr_put(out, event->context.span);
}

void event_put_sample(struct buffer *out, const struct sample_event *event) {
    size_t start = jfr_begin_event(out, event->state == STATE_RUNNING     ? JFR_EXECUTION_SAMPLE
                                        : event->state == STATE_IN_NATIVE ? JFR_NATIVE_METHOD_SAMPLE
                                                                          : JFR_WAIT_SAMPLE);
    jfr_put(out, (uint64_t)event->ticks);
    jfr_put(out, event->thread);
    jfr_put(out, event->stack);
    jfr_put(out, event->state);
    size_t extension = event_begin_extension(out);
    jfr_put(out, (uint64_t)event->weight);
    jfr_put(out, event->vm_tag);
    event_put_mounted_and_context(out, event);
    jfr_put(out, event->state == STATE_RUNNING ? event->is_uneven : (uint64_t)event->span);
    if (event->state != STATE_RUNNING) {
        jfr_put(out, (uint64_t)event->waits);
        jfr_put(out, event->io.call);
        jfr_put(out, event->io.descriptor);
        jfr_put(out, event->io.target);
    }
    event_end_with_extension(out, extension, start);
}

size_t event_begin_with_duration(struct buffer *out, enum jfr_type type,
                                 const struct sample_event *event) {
    size_t start = jfr_begin_event(out, type);
    jfr_put(out, (uint64_t)event->ticks);
    jfr_put(out, (uint64_t)event->span);
    jfr_put(out, event->thread);
    return start;
}

void event_put_object(struct buffer *out, enum jfr_type type, const struct sample_event *event) {
    size_t start = jfr_begin_event(out, type);
    jfr_put(out, (uint64_t)event->ticks);
    jfr_put(out, event->thread);
    jfr_put(out, event->stack);
    jfr_put(out, event->object_class);
    jfr_put(out, (uint64_t)event->weight);
    size_t extension = event_begin_extension(out);
    event_put_mounted_and_context(out, event);
    if (type == JFR_LIVE_OBJECT)
        jfr_put(out, (uint64_t)event->span);
    event_end_with_extension(out, extension, start);
}

enum event_validity event_validity(enum jfr_type type) {
#define AS_VALIDITY(id, name, label, category, validity, ...) [id] = VALID_##validity,
    static const uint8_t validities[] = {JFR_EVENT_TYPES(AS_VALIDITY)};
    return validities[type];
}

bool event_is_sample(enum jfr_type type) {
    return type == JFR_EXECUTION_SAMPLE || type == JFR_NATIVE_METHOD_SAMPLE ||
           type == JFR_WAIT_SAMPLE;
}

struct sample_event event_read_sample(const uint8_t *fields) {
    struct sample_event event;
    event.ticks = (int64_t)scan_number(&fields);
    event.thread = scan_number(&fields);
    event.stack = scan_number(&fields);
    event.state = (enum thread_state)scan_number(&fields);
    fields += 2; /* The extension's size and type. */
    event.weight = (int64_t)scan_number(&fields);
    event.vm_tag = (enum vm_tag)scan_number(&fields);
    event.virtual_thread = scan_number(&fields);
    event.context.tag = scan_number(&fields);
    event.context.trace = scan_number(&fields);
    event.context.span = scan_number(&fields);
    uint64_t last = scan_number(&fields);
    event.is_uneven = event.state == STATE_RUNNING && last;
    event.span = event.state == STATE_RUNNING ? 0 : (int64_t)last;
    event.waits = event.state == STATE_RUNNING ? 0 : (int64_t)scan_number(&fields);
    event.io.call = event.state == STATE_RUNNING ? 0 : scan_number(&fields);
    event.io.descriptor = event.state == STATE_RUNNING ? 0 : scan_number(&fields);
    event.io.target = event.state == STATE_RUNNING ? 0 : scan_number(&fields);
    return event;
}
