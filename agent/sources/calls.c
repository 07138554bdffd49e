/* The option `calls`: exact counts of method entries and loop back-edges, and the methods that
 * become hot. A queued sample is that of the thread which made a method hot; its number is the
 * method's. Its side in the JVM also rewrites the classes for `latency`. */
#include "agent/calls/calls.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/calls/classes.h"
#include "agent/calls/methods.h"
#include "agent/calls/transform.h"
#include "agent/model/option_set.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

/* The counts may take 1/MEMORY_SHARE of `memory`, out of the writer's budget. */
enum { MEMORY_SHARE = 4 };

struct calls_state {
    struct methods_reader *reader; /* NULL until the consumer has had the option on. */
    int64_t hot_from, next_hot_check, next_sweep, next_warning;
    bool was_polled; /* Flushes before the first poll come before a tool's socket is connected. */
};

static void stop(JNIEnv *jni) {
    static const struct options all_off;
    calls_apply(jni, &all_off);
}

static void add_callbacks(jvmtiEventCallbacks *callbacks) {
    callbacks->ClassFileLoadHook = transform_class;
}

static void collect(JNIEnv *jni) {
    if (jni)
        classes_sweep(jni);
}

struct writing {
    struct encoder *encoder;
    struct sample_event event;
};

static struct writing writing_now(const struct source_context *context) {
    return (struct writing){context->encoder, {.ticks = encoder_ticks(context->encoder, now())}};
}

static void put_method(struct encoder *encoder, const struct counted_method *method,
                       const uint64_t counts[2]) {
    jfr_put(&encoder->events, frame_names_of_method(&encoder->pools, method->holder, method->name,
                                                    method->descriptor, method->access));
    jfr_put(&encoder->events, counts[0]);
    jfr_put(&encoder->events, counts[1]);
}

static void put_growth(void *argument, const struct counted_method *method,
                       const uint64_t counts[2]) {
    const struct writing *writing = argument;
    struct buffer *out = &writing->encoder->events;
    size_t start = jfr_begin_event(out, JFR_METHOD_COUNT);
    jfr_put(out, (uint64_t)writing->event.ticks);
    put_method(writing->encoder, method, counts);
    jfr_put(out, pools_symbol(&writing->encoder->pools, method->skipped));
    jfr_end_event(out, start);
}

static void put_hot(void *argument, const struct counted_method *method, const uint64_t counts[2]) {
    const struct writing *writing = argument;
    struct buffer *out = &writing->encoder->events;
    size_t start = jfr_begin_event(out, JFR_HOT_METHOD);
    jfr_put(out, (uint64_t)writing->event.ticks);
    jfr_put(out, writing->event.thread);
    jfr_put(out, writing->event.stack);
    put_method(writing->encoder, method, counts);
    event_put_mounted_and_context(out, &writing->event);
    jfr_end_event(out, start);
}

static void check_hot(struct source_context *context) {
    struct writing writing = writing_now(context);
    methods_take_hot(((struct calls_state *)context->state)->reader, put_hot, &writing);
}

static void configure(struct source_context *context, const struct options *before) {
    const struct options *options = context->options;
    struct calls_state *state = context->state;
    bool is_on = options->calls[0] != '\0';
    if (!state->reader && (is_on || !before))
        methods_reset_if_unread((size_t)options->memory / MEMORY_SHARE);
    if (!state->reader && is_on && !(state->reader = methods_open_reader()))
        log_warning("calls=%s: nothing is counted, as the JVM is out of memory; free some, and set "
                    "the option again",
                    options->calls);
    if (state->reader)
        methods_configure_reader(state->reader, options);

    int64_t time = now();
    is_on = is_on && state->reader;
    if (!before ||
        option_set_differing(before, options, OPTION_BIT(calls) | OPTION_BIT(hot_delay))) {
        state->hot_from = time + options->hot_delay;
        state->next_warning = is_on ? time + CALLS_UNMATCHED_DELAY : SOURCE_NEVER;
    }
    state->next_hot_check = is_on ? max_i64(state->hot_from, time) : SOURCE_NEVER;
    state->next_sweep = is_on ? time + SECOND : SOURCE_NEVER;
}

/* If the consumer has not selected the thread, it still hears of the method, without the stack. */
static bool encode(struct source_context *context, const struct sample *sample) {
    const struct calls_state *state = context->state;
    struct writing writing = {context->encoder,
                              {.ticks = encoder_ticks(context->encoder, sample->time)}};
    if (!state->reader || !methods_has_crossed(state->reader, sample->number))
        return false;
    encoder_describe_with_thread(context->encoder, sample, &writing.event);
    methods_take_crossed(state->reader, sample->number, put_hot, &writing);
    return true;
}

static int64_t poll(struct source_context *context, int64_t time) {
    struct calls_state *state = context->state;
    state->was_polled = true;
    if (time >= state->next_hot_check) {
        check_hot(context);
        state->next_hot_check = time + context->options->hot_every;
    }
    if (time >= state->next_sweep) {
        context->environment->ask_to_collect(SOURCE_calls, false);
        state->next_sweep = time + SECOND;
    }
    if (time >= state->next_warning) {
        calls_warn_of_unmatched();
        state->next_warning = SOURCE_NEVER;
    }
    return state->next_hot_check;
}

static void repeat(struct source_context *context) {
    const struct calls_state *state = context->state;
    if (state->reader)
        methods_repeat_skipped(state->reader);
}

static void flush(struct source_context *context, bool is_last) {
    const struct calls_state *state = context->state;
    if (!state->reader || !(state->was_polled || is_last))
        return;
    struct writing writing = writing_now(context);
    methods_take_growth(state->reader, put_growth, &writing);
    if (is_last && context->options->calls[0])
        calls_warn_of_unmatched();
}

/* With hot-check=sync, a method that no thread has reported takes two checks to be found. */
static void snapshot(struct source_context *context) {
    struct calls_state *state = context->state;
    state->was_polled = true;
    int checks = context->options->hot_check == HOT_SYNC ? 2 : now() >= state->hot_from;
    for (; state->reader && checks > 0; checks--)
        check_hot(context);
    repeat(context);
}

static void close_state(struct source_context *context) {
    methods_close_reader(((struct calls_state *)context->state)->reader);
}

const struct source calls_source = {
    .switches = OPTION_BIT(calls) | OPTION_BIT(latency),
    .parameters = OPTION_BIT(hot_check),
    .types = {JFR_METHOD_COUNT, JFR_HOT_METHOD},
    .prepare = calls_prepare,
    .start = calls_apply,
    .change = calls_apply,
    .stop = stop,
    .add_callbacks = add_callbacks,
    .collect = collect,
    .memory = methods_memory,
    .state_size = sizeof(struct calls_state),
    .configure = configure,
    .encode = encode,
    .poll = poll,
    .snapshot = snapshot,
    .flush = flush,
    .repeat = repeat,
    .close = close_state,
};
