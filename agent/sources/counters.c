/* The option `counters`: the values of the application's and the JVM's counters. A value is written
 * when it has changed, and at the start of each chunk. */
#include "agent/counters/counters.h"

#include "agent/base/clock.h"
#include "agent/counters/native_counters.h"
#include "agent/sources/source.h"
#include "common/hash.h"
#include "common/jfr/encode.h"

/* The first reading also creates the entries in PerfData. The delay spares a short program that
 * cost. */
#define FIRST_READING (200 * MILLISECOND)

struct counters_state {
    struct map written; /* From a hash of each counter's name to a hash of its last value. */
    int64_t next_reading;
    int64_t ticks; /* Of the events that are being written. */
};

static void set(const struct options *combined) {
    native_counters_include_compiler(combined->compiler_counters);
}

static void put_series(struct buffer *out, struct pools *pools, const struct perf_entry *entry) {
    jfr_put(out, pools_symbol(pools, entry->name));
    jfr_put(out, pools_symbol(pools, perf_unit_names[entry->unit]));
    jfr_put(out, pools_symbol(pools, perf_kind_names[entry->kind]));
}

/* The JVM's texts are left out, since they hold its command line and class path. */
static void put_if_changed(void *argument, const struct perf_entry *entry) {
    const struct source_context *context = argument;
    struct counters_state *state = context->state;
    struct buffer *out = &context->encoder->events;
    if (entry->text && perfdata_is_jvms(entry->name))
        return;
    uint64_t key = hash_bytes(0, entry->name, strlen(entry->name));
    uint64_t value = 1 | (entry->text ? hash_bytes(0, entry->text, strlen(entry->text))
                                      : hash_word(0, (uint64_t)entry->value));
    if (map_get(&state->written, key) == value)
        return;
    map_put(&state->written, key, value); /* If this fails, the value is merely written again. */
    size_t start = jfr_begin_event(out, JFR_COUNTER);
    jfr_put(out, (uint64_t)state->ticks);
    put_series(out, &context->encoder->pools, entry);
    jfr_put(out, (uint64_t)entry->value);
    jfr_put_string(out, entry->text);
    jfr_end_event(out, start);
}

/* The application's counters have the values that the JVM call thread last read. */
static void put_changes(struct source_context *context) {
    ((struct counters_state *)context->state)->ticks = encoder_ticks(context->encoder, now());
    counters_list(put_if_changed, context);
}

static void configure(struct source_context *context, const struct options *before) {
    (void)before;
    int64_t period = context->options->counters;
    ((struct counters_state *)context->state)->next_reading =
        period ? now() + min_i64(period, FIRST_READING) : SOURCE_NEVER;
}

static int64_t poll(struct source_context *context, int64_t time) {
    struct counters_state *state = context->state;
    if (time >= state->next_reading) {
        context->environment->ask_to_collect(SOURCE_counters, true);
        put_changes(context);
        state->next_reading = max_i64(state->next_reading + context->options->counters, time);
    }
    return state->next_reading;
}

static void snapshot(struct source_context *context) {
    if (metrics_total())
        context->environment->ask_to_collect(SOURCE_counters, true);
    put_changes(context);
}

static void flush(struct source_context *context, bool is_last) {
    const struct counters_state *state = context->state;
    if (context->options->counters && (state->written.count == 0 || is_last))
        put_changes(context);
}

static void forget_written(struct source_context *context) {
    map_free(&((struct counters_state *)context->state)->written);
}

const struct source counters_source = {
    .switches = OPTION_BIT(counters),
    .parameters = OPTION_BIT(compiler_counters),
    .types = {JFR_COUNTER},
    .set = set,
    .collect = counters_read,
    .state_size = sizeof(struct counters_state),
    .configure = configure,
    .poll = poll,
    .snapshot = snapshot,
    .flush = flush,
    .repeat = forget_written,
    .close = forget_written,
};
