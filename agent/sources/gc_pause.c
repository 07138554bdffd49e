/* The garbage collector's pauses, which every consumer gets. A sample's number is that of the
 * collection. */
#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/pause_copies.h"
#include "agent/probes/address_tracker.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

/* Both callbacks come on the VM thread, with the world stopped. */
static int64_t pause_start;

static void JNICALL on_pause_start(jvmtiEnv *ti) {
    (void)ti;
    pause_start = now();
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
    struct capture *capture = capture_enter();
    if (capture && pause_start)
        capture_submit_event(capture,
                             &(struct sample){.source = SOURCE_gc_pause,
                                              .time = pause_start,
                                              .span = now() - pause_start,
                                              .number = heap_collections()},
                             &(struct walk_result){0}, NULL);
    capture_leave();
    pause_start = 0;
}

/* The two events are enabled for as long as a recording runs; see lifecycle/jvmti_events.c. */
static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->GarbageCollectionStart = on_pause_start;
    callbacks->GarbageCollectionFinish = on_pause_end;
}

static bool encode(struct source_context *context, const struct sample *sample) {
    struct buffer *out = &context->encoder->events;
    struct sample_event event = encoder_describe(context->encoder, sample);
    size_t start = event_begin_with_duration(out, JFR_PAUSE, &event);
    jfr_put(out, sample->number);
    jfr_put_string(out, "GC Pause");
    jfr_end_event(out, start);
    return true;
}

const struct source gc_pause_source = {
    .types = {JFR_PAUSE},
    .add_callbacks = add_callbacks,
    .encode = encode,
};
