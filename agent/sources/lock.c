/* The option `lock`: waits for monitors and for the locks of java.util.concurrent. */
#include "agent/base/clock.h"
#include "agent/jfr/wait_event.h"
#include "agent/probes/locks.h"
#include "agent/probes/ongoing_waits.h"
#include "agent/probes/throttle.h"
#include "agent/sources/source.h"

struct lock_state {
    int64_t turned_on, changed; /* When the consumer's `lock` last did that. */
};

/* The latest `turned_on` of any consumer. */
static int64_t latest_start;

static void start(JNIEnv *jni, const struct options *combined) {
    locks_set_threshold(jni, combined->lock);
}

static void stop(JNIEnv *jni) { locks_set_threshold(jni, 0); }

static void set(const struct options *combined) {
    throttle_set_optional(SOURCE_lock, combined->optional & OPTION_BIT(lock));
    ongoing_waits_set(combined, latest_start);
}

static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->MonitorContendedEnter = locks_begin_wait;
    callbacks->MonitorContendedEntered = locks_end_wait;
}

static void configure(struct source_context *context, const struct options *before) {
    struct lock_state *state = context->state;
    if (!context->options->lock || (before && before->lock == context->options->lock))
        return;
    state->changed = before ? now() : context->encoder->origin;
    if (!before || !before->lock)
        state->turned_on = latest_start = state->changed;
}

static bool describe(struct encoder *encoder, const struct sample *sample,
                     const struct lock_details *details, struct sample_event *event) {
    if (!details->names_waiter)
        return encoder_describe_with_thread(encoder, sample, event);
    struct named_lock_details named;
    sample_read_extra(sample, &named, sizeof named);
    if (!encoder_selects_ref(encoder, &named.waiter))
        return false;
    *event = encoder_describe(encoder, sample);
    event->thread = encoder_thread_ref(encoder, &named.waiter);
    return true;
}

/* A wait can come in several samples (see locks.h). Those that end before it has reached this
 * consumer's threshold are left out, and the one that reaches it gets their time. But any part from
 * before a change of the threshold may have been written already. */
static bool encode(struct source_context *context, const struct sample *sample) {
    const struct lock_state *state = context->state;
    struct encoder *encoder = context->encoder;
    int64_t threshold = context->options->lock, began = max_i64(sample->time, state->turned_on);
    int64_t since = locks_part_start(sample), until = sample->time + sample->span;
    if (since - sample->time < threshold)
        since = min_i64(since, max_i64(sample->time, state->changed));
    since = max_i64(since, began);
    struct wait_event event = {.type = sample->state == STATE_PARKED ? JFR_THREAD_PARK
                                                                     : JFR_MONITOR_ENTER,
                               .waited_before = since - began};
    struct lock_details details;
    sample_read_extra(sample, &details, sizeof details);
    if (sample->span < threshold || since >= until ||
        !describe(encoder, sample, &details, &event.part))
        return false;
    event.part.ticks = encoder_ticks(encoder, since);
    event.part.span = until - since;
    event.part.weight = event.part.span * locks_factor(sample);
    event.address = details.lock;
    event.previous_owner = encoder_thread_ref(encoder, &details.previous_owner);
    wait_event_put(&encoder->events, &event);
    return true;
}

static int64_t poll(struct source_context *context, int64_t time) {
    (void)context;
    return ongoing_waits_poll(time);
}

static void take_last_part(void *argument, const struct sample *part) {
    struct source_context *context = argument;
    if (context->options->lock)
        encode(context, part);
}

static void forget_thread(struct source_context *context, uint32_t thread) {
    ongoing_waits_forget_thread(thread, context->environment->consumers, take_last_part, context);
}

const struct source lock_source = {
    .switches = OPTION_BIT(lock),
    .types = {JFR_MONITOR_ENTER, JFR_THREAD_PARK},
    .prepare = locks_prepare,
    .start = start,
    .change = start,
    .stop = stop,
    .set = set,
    .catch_up = ongoing_waits_catch_up,
    .add_callbacks = add_callbacks,
    .memory = ongoing_waits_memory,
    .state_size = sizeof(struct lock_state),
    .configure = configure,
    .encode = encode,
    .poll = poll,
    .forget_thread = forget_thread,
};
