/* The option `pauses`: safepoints, and samples of the threads that they wait for. A sample with a
 * text is a safepoint (see probes/safepoint_log.h), and one without is of a late thread. This
 * source also switches what stall.c and deopt.c record, and says what the JVM cannot give. */
#include "agent/base/clock.h"
#include "agent/hotspot/vm_waits.h"
#include "agent/probes/event_log_hook.h"
#include "agent/probes/safepoint_log.h"
#include "agent/probes/stall_hooks.h"
#include "agent/probes/throttle.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

struct safepoint_state {
    bool has_written_support;
};

/* As in sampler.PauseSupport. */
static struct { bool is_known, safepoints, event_log, allocation_stalls, class_init; } support;

static void set(const struct options *combined) {
    support.is_known = combined->pauses;
    throttle_set_optional(SOURCE_deopt, combined->optional & OPTION_BIT(pauses));
    support.safepoints = safepoint_log_set(combined->pauses);
    support.event_log = event_log_hook_set(combined->pauses);
    bool has_stalls = stall_hooks_set(combined->pauses);
    support.allocation_stalls = has_stalls && vm_waits_knows_allocation_stalls();
    support.class_init = has_stalls && vm_waits_knows_class_init();
}

static bool catch_up(bool is_complete) {
    (void)is_complete;
    safepoint_log_catch_up();
    return true;
}

static bool encode_late_thread(struct encoder *encoder, const struct sample *sample) {
    struct buffer *out = &encoder->events;
    struct sample_event event;
    if (!encoder_describe_with_thread(encoder, sample, &event))
        return false;
    size_t start = jfr_begin_event(out, JFR_LATE_THREAD);
    jfr_put(out, (uint64_t)event.ticks);
    jfr_put(out, event.thread);
    jfr_put(out, event.stack);
    jfr_put(out, sample->number);
    event_put_mounted_and_context(out, &event);
    jfr_put(out, (uint64_t)sample->weight);
    jfr_end_event(out, start);
    return true;
}

/* As in the JDK's recordings, one event is the wait for the threads, and another the operation. */
static bool encode_safepoint(struct encoder *encoder, const struct sample *sample) {
    struct buffer *out = &encoder->events;
    int64_t began = encoder_ticks(encoder, sample->time),
            reached = encoder_ticks(encoder, sample->time + sample->weight),
            ended = encoder_ticks(encoder, sample->time + sample->span);
    if (ended == began)
        return false;
    size_t start = event_begin_with_duration(
        out, JFR_SAFEPOINT_BEGIN, &(struct sample_event){.ticks = began, .span = reached - began});
    jfr_put(out, sample->number);
    jfr_end_event(out, start);

    start = event_begin_with_duration(
        out, JFR_VM_OPERATION, &(struct sample_event){.ticks = reached, .span = ended - reached});
    jfr_put_string(out, sample_class_name(sample));
    jfr_put(out, true);
    jfr_put(out, sample->number);
    jfr_put(out, (uint64_t)(reached - began));
    struct safepoint_extra extra;
    sample_read_extra(sample, &extra, sizeof extra);
    jfr_put(out, (uint64_t)extra.count);
    jfr_put(out, (uint64_t)extra.longest);
    jfr_put(out, (uint64_t)extra.longest_reaching);
    jfr_put(out, extra.is_ongoing);
    jfr_end_event(out, start);
    return true;
}

static bool encode(struct source_context *context, const struct sample *sample) {
    return sample->has_class ? encode_safepoint(context->encoder, sample)
                             : encode_late_thread(context->encoder, sample);
}

static int64_t poll(struct source_context *context, int64_t time) {
    (void)time;
    if (context->options->pauses)
        safepoint_log_poll(context->environment->is_jvm_stalled());
    return SOURCE_NEVER;
}

static void flush(struct source_context *context, bool is_last) {
    (void)is_last;
    struct safepoint_state *state = context->state;
    struct buffer *out = &context->encoder->events;
    if (!context->options->pauses || !support.is_known || state->has_written_support)
        return;
    size_t start = jfr_begin_event(out, JFR_PAUSE_SUPPORT);
    jfr_put(out, (uint64_t)encoder_ticks(context->encoder, now()));
    jfr_put(out, support.safepoints);
    jfr_put(out, support.event_log);
    jfr_put(out, support.allocation_stalls);
    jfr_put(out, support.class_init);
    jfr_end_event(out, start);
    state->has_written_support = true;
}

static void repeat(struct source_context *context) {
    ((struct safepoint_state *)context->state)->has_written_support = false;
}

const struct source safepoint_source = {
    .switches = OPTION_BIT(pauses),
    .types = {JFR_SAFEPOINT_BEGIN, JFR_VM_OPERATION, JFR_LATE_THREAD, JFR_PAUSE_SUPPORT},
    .set = set,
    .catch_up = catch_up,
    .memory = safepoint_log_memory,
    .state_size = sizeof(struct safepoint_state),
    .encode = encode,
    .poll = poll,
    .flush = flush,
    .repeat = repeat,
};
