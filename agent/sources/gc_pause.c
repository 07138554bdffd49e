/* The garbage collector's pauses and collections, which every consumer gets. A sample's number is
 * that of the collection. One with a text is a whole collection: see probes/collections.h. */
#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/pause_copies.h"
#include "agent/probes/address_tracker.h"
#include "agent/probes/collections.h"
#include "agent/probes/virtual_waits.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

/* Both callbacks come on the VM thread, with the world stopped. */
static int64_t pause_start;

static void JNICALL on_pause_start(jvmtiEnv *ti) {
    (void)ti;
    pause_start = now();
    collections_begin_pause();
    heap_note_pause();
    if (capture_enter())
        continuation_copy_before_pause();
    capture_leave();
}

static void JNICALL on_pause_end(jvmtiEnv *ti) {
    (void)ti;
    pause_copies_end();
    heap_note_pause();
    address_tracker_note_pause();
    int64_t end = now();
    if (pause_start && heap_is_closed_in_pauses())
        virtual_waits_note_pause(end - pause_start);
    struct capture *capture = capture_enter();
    if (capture && pause_start)
        capture_submit_event(capture,
                             &(struct sample){.source = SOURCE_gc_pause,
                                              .time = pause_start,
                                              .span = end - pause_start,
                                              .number = collections_number()},
                             &(struct walk_result){0}, NULL);
    capture_leave();
    if (pause_start)
        collections_end_pause(pause_start, end);
    pause_start = 0;
}

/* The two events are enabled for as long as a recording runs; see lifecycle/jvmti_events.c. */
static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->GarbageCollectionStart = on_pause_start;
    callbacks->GarbageCollectionFinish = on_pause_end;
}

static void put_heap(struct buffer *out, int64_t ticks, uint32_t number, const char *when,
                     int64_t used) {
    if (used < 0)
        return;
    size_t start = jfr_begin_event(out, JFR_HEAP_SUMMARY);
    jfr_put(out, (uint64_t)ticks);
    jfr_put(out, number);
    jfr_put_string(out, when);
    jfr_put(out, (uint64_t)used);
    jfr_end_event(out, start);
}

/* The heap comes first, as in the JDK's recordings. */
static bool encode_collection(struct encoder *encoder, const struct sample *sample) {
    struct buffer *out = &encoder->events;
    struct sample_event event = {.ticks = encoder_ticks(encoder, sample->time)};
    event.span = encoder_ticks(encoder, sample->time + sample->span) - event.ticks;
    if (sample->time < encoder->origin)
        return false;
    struct collection_extra extra;
    sample_read_extra(sample, &extra, sizeof extra);
    put_heap(out, event.ticks, sample->number, "Before GC", extra.used_before);
    put_heap(out, event.ticks + event.span, sample->number, "After GC", extra.used_after);
    size_t start = event_begin_with_duration(out, JFR_COLLECTION, &event);
    jfr_put(out, sample->number);
    jfr_put_string(out, collector_name(extra.is_full));
    jfr_put_string(out, *sample_class_name(sample) ? sample_class_name(sample) : NULL);
    jfr_put(out, (uint64_t)sample->weight);
    jfr_put(out, (uint64_t)extra.longest_pause);
    jfr_end_event(out, start);
    return true;
}

static bool encode(struct source_context *context, const struct sample *sample) {
    if (sample->has_class)
        return encode_collection(context->encoder, sample);
    struct buffer *out = &context->encoder->events;
    struct sample_event event = encoder_describe(context->encoder, sample);
    size_t start = event_begin_with_duration(out, JFR_PAUSE, &event);
    jfr_put(out, sample->number);
    jfr_put_string(out, "GC Pause");
    jfr_end_event(out, start);
    return true;
}

static int64_t poll(struct source_context *context, int64_t time) {
    (void)context, (void)time;
    collections_check_cycle();
    return SOURCE_NEVER;
}

const struct source gc_pause_source = {
    .types = {JFR_PAUSE, JFR_COLLECTION, JFR_HEAP_SUMMARY},
    .add_callbacks = add_callbacks,
    .encode = encode,
    .poll = poll,
};
