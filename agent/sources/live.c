/* The option `live`: snapshots of the sampled objects that have survived a collection. */
#include "agent/probes/live.h"
#include "agent/base/clock.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/white_box.h"
#include "agent/probes/allocations.h"
#include "agent/record/downsample.h"
#include "agent/sources/source.h"

#define BETWEEN_SNAPSHOTS (10 * SECOND)

/* `live-gc` looks for a collection after FIRST_GC_CHECK, and then at twice the time, but at least
 * this often. */
#define FIRST_GC_CHECK (4 * SECOND)
#define LONGEST_GC_PERIOD (8 * SECOND)

/* The objects may take 1/MEMORY_SHARE of `memory`, out of the writer's budget. */
enum { MEMORY_SHARE = 16 };

struct live_state {
    int64_t next_snapshot;
    uint32_t collections; /* How many had begun at the last snapshot. */
    bool was_shared;      /* Objects may have been sampled for other consumers. */
    struct {
        int64_t next, period;
        uint32_t collections; /* How many had begun at the last check. */
    } gc_check;
};

static atomic_bool is_gc_wanted;

/* Fails where `alloc` does, so that the two are turned off together. */
static bool prepare(JNIEnv *jni, struct error *err) {
    (void)jni;
    return features_require(FEATURE_LIVE, "live", err) && allocations_prepare(err);
}

static void start(JNIEnv *jni, const struct options *combined) {
    live_set_budget(jni, (size_t)combined->memory / MEMORY_SHARE);
}

static void stop(JNIEnv *jni) {
    is_gc_wanted = false;
    live_set_budget(jni, 0);
}

static void collect(JNIEnv *jni) {
    if (jni && atomic_exchange(&is_gc_wanted, false))
        white_box_collect_young(jni);
    if (jni)
        live_sweep(jni);
}

static void configure(struct source_context *context, const struct options *before) {
    (void)before;
    struct live_state *state = context->state;
    state->next_snapshot = now();
    /* The second check of a short recording comes a little before its end. */
    state->gc_check.period = shorter_interval(FIRST_GC_CHECK, context->options->duration / 5 * 2);
    state->gc_check.next = now() + state->gc_check.period;
    state->gc_check.collections = heap_collections();
}

/* Returns whether to start a collection, as there has been none since the last check. One that the
 * agent has started does not count. */
static bool check_gc(struct live_state *state, int64_t time) {
    uint32_t collections = heap_collections();
    bool is_due = (int32_t)(collections - state->gc_check.collections) <= 0;
    state->gc_check.collections = collections + is_due;
    state->gc_check.next = time + state->gc_check.period;
    state->gc_check.period = min_i64(2 * state->gc_check.period, LONGEST_GC_PERIOD);
    return is_due;
}

struct snapshot {
    struct source_context *context;
    int64_t time;
};

/* The downsampler is new for each object and seeded by it, so that each snapshot keeps the same
 * objects. */
static void put_object(void *argument, const struct live_object *object) {
    const struct snapshot *snapshot = argument;
    const struct options *options = snapshot->context->options;
    struct encoder *encoder = snapshot->context->encoder;
    const struct sample *allocation = object->allocation;
    int64_t weight = object->weight;
    if (allocation->time < encoder->history_start)
        return;
    if (((const struct live_state *)snapshot->context->state)->was_shared)
        weight = options_select_thread(options, object->thread_name)
                     ? downsample(&(struct downsampler){0}, weight, options->alloc,
                                  (uint64_t)allocation->time)
                     : 0;
    if (!weight)
        return;
    struct sample_event event = encoder_describe(encoder, allocation);
    event.ticks = encoder_ticks(encoder, snapshot->time);
    event.span = max_i64(snapshot->time - allocation->time, 0);
    event.weight = weight;
    event_put_object(&encoder->events, JFR_LIVE_OBJECT, &event);
}

/* A snapshot starts with an event of no weight, so that an empty one shows too. Each file of a
 * rotation gets one, if there has been a collection. */
static void take_snapshot(struct source_context *context) {
    struct live_state *state = context->state;
    struct encoder *encoder = context->encoder;
    state->collections = heap_collections();
    state->next_snapshot =
        now() + shorter_interval(BETWEEN_SNAPSHOTS, context->options->rotate.nanos / 2);
    state->was_shared |= context->environment->consumers > 1;
    context->environment->ask_to_collect(SOURCE_live, true);
    struct snapshot snapshot = {context, now()};
    event_put_object(&encoder->events, JFR_LIVE_OBJECT,
                     &(struct sample_event){.ticks = encoder_ticks(encoder, snapshot.time)});
    live_list(put_object, &snapshot);
}

static int64_t poll(struct source_context *context, int64_t time) {
    struct live_state *state = context->state;
    state->was_shared |= context->environment->consumers > 1;
    if (context->options->live && context->options->live_gc && time >= state->gc_check.next &&
        check_gc(state, time)) {
        is_gc_wanted = true;
        context->environment->ask_to_collect(SOURCE_live, false);
    }
    if (context->options->live && time >= state->next_snapshot &&
        state->collections != heap_collections())
        take_snapshot(context);
    else if (live_wants_sweep())
        context->environment->ask_to_collect(SOURCE_live, false);
    return SOURCE_NEVER;
}

const struct source live_source = {
    .switches = OPTION_BIT(live),
    .types = {JFR_LIVE_OBJECT},
    .prepare = prepare,
    .start = start,
    .stop = stop,
    .collect = collect,
    .memory = live_memory,
    .state_size = sizeof(struct live_state),
    .configure = configure,
    .poll = poll,
    .snapshot = take_snapshot,
};
