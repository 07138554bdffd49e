/* The option `lock`, beside the waits themselves: who holds up the waiters, and deadlocks. */
#include "agent/probes/blame.h"
#include "agent/probes/blame_event.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

/* The `thread` option selects the waiters whose time counts, whichever thread holds them up. A
 * deadlock is for every consumer. */
static bool encode(struct source_context *context, const struct sample *sample) {
    struct encoder *encoder = context->encoder;
    struct buffer *out = &encoder->events;
    struct blame_details details;
    sample_read_extra(sample, &details, sizeof details);
    if (!details.cycle && !encoder_selects_ref(encoder, &details.other))
        return false;
    struct sample_event event = encoder_describe(encoder, sample);
    uint64_t thread = encoder_thread_ref(encoder, &details.thread);
    uint64_t other = encoder_thread_ref(encoder, &details.other);
    size_t start = jfr_begin_event(out, details.cycle ? JFR_DEADLOCK : JFR_LOCK_BLAME);
    jfr_put(out, (uint64_t)event.ticks);
    jfr_put(out, thread ? thread : event.virtual_thread);
    jfr_put(out, event.stack);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, event.object_class);
    jfr_put(out, details.lock);
    jfr_put(out, other);
    jfr_put(out, details.cycle ? details.cycle : sample->state);
    jfr_put(out, details.cycle ? details.position : (uint64_t)event.weight);
    jfr_put(out, details.length);
    jfr_end_event(out, start);
    return true;
}

const struct source blame_source = {
    .switches = OPTION_BIT(lock),
    .types = {JFR_LOCK_BLAME, JFR_DEADLOCK},
    .set = blame_set,
    .catch_up = blame_catch_up,
    .memory = blame_memory,
    .encode = encode,
};
