/* The option `latency`: the number and the durations of the calls of matching methods. The source
 * `calls` rewrites the classes for it, and `slow` writes its slow calls. */
#include "agent/base/log.h"
#include "agent/calls/call_clock.h"
#include "agent/calls/calls.h"
#include "agent/calls/helper.h"
#include "agent/calls/timed_methods.h"
#include "agent/model/option_set.h"
#include "agent/probes/slow_scopes.h"
#include "agent/sources/source.h"
#include "common/jfr/encode.h"

/* The histograms may take 1/MEMORY_SHARE of `memory`, out of the writer's budget. */
enum { MEMORY_SHARE = 8 };

struct latency_state {
    struct timed_reader *reader; /* NULL until the consumer has had the option on. */
    int64_t next_sweep, next_warning;
    bool was_polled; /* Flushes before the first poll come before a tool's socket is connected. */
};

static void set(const struct options *combined) {
    if (!combined->latency[0])
        return;
    call_clock_calibrate();
    helper_on_timed_call = slow_scopes_end_call;
}

static void configure(struct source_context *context, const struct options *before) {
    struct latency_state *state = context->state;
    const struct options *options = context->options;
    if (before && !option_set_differing(before, options, OPTION_BIT(latency)))
        return;
    if (!state->reader && options->latency[0] &&
        !(state->reader = timed_methods_open_reader((size_t)options->memory / MEMORY_SHARE)))
        log_warning("latency=%s: nothing is timed, as the JVM is out of memory; free some, and set "
                    "the option again",
                    options->latency);
    if (state->reader)
        timed_methods_set_globs(state->reader, options->latency);
    bool is_on = state->reader && options->latency[0];
    state->next_sweep = is_on ? now() + SECOND : SOURCE_NEVER;
    state->next_warning = is_on ? now() + CALLS_UNMATCHED_DELAY : SOURCE_NEVER;
}

/* The events of one flush have one time, so that readers can add up the unfinished calls. */
struct writing {
    struct encoder *encoder;
    int64_t ticks;
};

static void put_times(void *argument, const struct timed_method *timed) {
    const struct writing *writing = argument;
    struct encoder *encoder = writing->encoder;
    const struct counted_method *method = &timed->method;
    struct buffer *out = &encoder->events;
    size_t start = jfr_begin_event(out, JFR_METHOD_LATENCY), count;
    jfr_put(out, (uint64_t)writing->ticks);
    jfr_put(out, frame_names_of_method(&encoder->pools, method->holder, method->name,
                                       method->descriptor, method->access));
    jfr_put(out, timed->times.calls);
    jfr_put(out, timed->times.thrown);
    jfr_put(out, timed->times.nanos);
    jfr_put(out, timed->times.longest);
    jfr_put(out, timed->unfinished);
    jfr_put(out, pools_symbol(&encoder->pools, method->skipped));
    const struct histogram_bin *bins = histogram_bins(&timed->times.histogram, &count);
    jfr_put(out, count);
    for (size_t i = 0; i < count; i++) {
        jfr_put(out, histogram_middle(bins[i].bucket));
        jfr_put(out, bins[i].count);
    }
    jfr_end_event(out, start);
}

static int64_t poll(struct source_context *context, int64_t time) {
    struct latency_state *state = context->state;
    state->was_polled = true;
    if (time >= state->next_sweep) {
        context->environment->ask_to_collect(SOURCE_calls, false);
        state->next_sweep = time + SECOND;
    }
    if (time >= state->next_warning) {
        calls_warn_of_unmatched();
        state->next_warning = SOURCE_NEVER;
    }
    return SOURCE_NEVER;
}

static void repeat(struct source_context *context) {
    struct latency_state *state = context->state;
    if (state->reader)
        timed_methods_repeat(state->reader);
}

static void snapshot(struct source_context *context) {
    ((struct latency_state *)context->state)->was_polled = true;
    repeat(context);
}

static void flush(struct source_context *context, bool is_last) {
    struct latency_state *state = context->state;
    if (state->reader && (state->was_polled || is_last))
        timed_methods_take(
            state->reader, put_times,
            &(struct writing){context->encoder, encoder_ticks(context->encoder, now())});
    if (is_last && context->options->latency[0])
        calls_warn_of_unmatched();
}

static void close_state(struct source_context *context) {
    timed_methods_close_reader(((struct latency_state *)context->state)->reader);
}

const struct source latency_source = {
    .switches = OPTION_BIT(latency),
    .types = {JFR_METHOD_LATENCY},
    .set = set,
    .memory = timed_methods_memory,
    .state_size = sizeof(struct latency_state),
    .configure = configure,
    .poll = poll,
    .snapshot = snapshot,
    .flush = flush,
    .repeat = repeat,
    .close = close_state,
};
