#include "cli/jfr/datadog.h"

#include "common/units.h"
#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the time for a crafted file. Datadog writes one chunk a minute, so this is over a week. */
enum { MAX_SURVEYED_CHUNKS = 16384 };

static const char *const sample_types[DATADOG_KIND_COUNT] = {
    [DATADOG_CPU] = "datadog.ExecutionSample",
    [DATADOG_WALL] = "datadog.MethodSample",
    [DATADOG_ALLOC] = "datadog.ObjectSample"};

struct surveyed_chunk {
    struct jvm jvm;
    bool has[DATADOG_KIND_COUNT];
};

/* At each tick, the wall clock samples only some of its threads, 16 by default. An epoch gives the
 * numbers for its last tick, and they hold until the next epoch's. */
struct epoch {
    uint64_t end, threads, sampled;
};

static bool declares_samples(const struct metadata *metadata) {
    for (int kind = 0; kind < DATADOG_KIND_COUNT; kind++)
        if (metadata_find(metadata, sample_types[kind]))
            return true;
    return false;
}

/* Of other recorders' chunks, only the metadata is read. */
static void survey_recording(struct datadog_survey *survey, struct input *in,
                             struct profile *profile) {
    struct chunk chunk = {0};
    survey->is_done = true;
    for (uint64_t start = survey->start;
         start < in->size && !input_exhausted(in) &&
         survey->chunks.size / sizeof(struct surveyed_chunk) < MAX_SURVEYED_CHUNKS;
         start = chunk.next) {
        bool is_other = chunk_peek(&chunk, in, start) && !declares_samples(&chunk.metadata);
        if ((!is_other && !chunk_scan(&chunk, in, start)) || chunk_is_blank(&chunk))
            break;
        if (is_other || !chunk.spans.size || !declares_samples(&chunk.metadata))
            continue;
        struct surveyed_chunk found = {0};
        if (!identity_read(&found.jvm, &chunk, profile))
            found.jvm.name = profile_add_name(profile, UNKNOWN_JVM);
        found.jvm.extent = chunk.extent;
        for (int kind = 0; kind < DATADOG_KIND_COUNT; kind++)
            found.has[kind] = chunk_has(&chunk, sample_types[kind]);
        buffer_append(&survey->chunks, &found, sizeof found);
    }
    chunk_free(&chunk);
}

/* The two recorders end their chunks a few milliseconds apart, which is ignored here. That also
 * keeps the choice right where the JDK has misjudged its clock's rate, and dates samples long after
 * their chunk's end. */
static void find_sampled_time(struct datadog *datadog, const struct jvm *jvm,
                              const struct datadog_survey *survey, const struct profile *profile) {
    const struct surveyed_chunk *all = (const struct surveyed_chunk *)survey->chunks.data;
    uint64_t margin = (jvm->extent.to - jvm->extent.from) / 50;
    for (size_t i = 0; i < survey->chunks.size / sizeof *all; i++) {
        struct range extent = all[i].jvm.extent, both = range_clip(jvm->extent, extent);
        if (both.to - both.from <= min_nonzero(margin, (extent.to - extent.from) / 2) ||
            !jvm_is_alike(profile, jvm, &all[i].jvm))
            continue;
        both.from = both.from - jvm->extent.from <= margin ? 0 : both.from;
        both.to = jvm->extent.to - both.to <= margin ? UINT64_MAX : both.to;
        for (int kind = 0; kind < DATADOG_KIND_COUNT; kind++)
            if (all[i].has[kind])
                range_extend(&datadog->sampled[kind], both);
    }
}

static int by_end(const void *left, const void *right) {
    const struct epoch *a = left, *b = right;
    return (a->end > b->end) - (a->end < b->end);
}

static void read_epochs(struct datadog *datadog) {
    struct chunk *chunk = datadog->chunk;
    struct record event;
    for (struct chunk_cursor cursor = {0};
         chunk_next_named(chunk, "datadog.WallClockSamplingEpoch", &cursor, &event);) {
        struct epoch epoch = {.end = chunk_time(chunk, value_named(&event, "startTime")) +
                                     value_named(&event, "duration") * MILLISECOND,
                              .threads = (uint32_t)value_named(&event, "samplePoolSize"),
                              .sampled = value_named(&event, "numSuccessfulSamples") +
                                         value_named(&event, "numFailedSamples")};
        /* A thread that is passed over because it still sleeps is not one for which others
         * stand. */
        if (!epoch.sampled || epoch.sampled > epoch.threads ||
            value_named(&event, "numSuppressedSampledRun"))
            epoch.threads = epoch.sampled = 1;
        buffer_append(&datadog->epochs, &epoch, sizeof epoch);
    }
    if (datadog->epochs.size)
        qsort(datadog->epochs.data, datadog->epochs.size / sizeof(struct epoch),
              sizeof(struct epoch), by_end);
}

void datadog_begin(struct datadog *datadog, struct chunk *chunk, const struct identity *identity,
                   struct datadog_survey *survey, struct profile *profile) {
    *datadog = (struct datadog){.chunk = chunk};
    read_epochs(datadog);
    if (identity->recorder != RECORDER_JDK)
        return;
    if (!survey->is_done)
        survey_recording(survey, chunk->in, profile);
    datadog->epochs.failed |= survey->chunks.failed;
    find_sampled_time(datadog, &identity->jvm, survey, profile);
}

bool datadog_end(struct datadog *datadog) {
    bool fits = !datadog->epochs.failed;
    map_free(&datadog->states);
    map_free(&datadog->modes);
    buffer_free(&datadog->epochs);
    return fits;
}

/* The weight is the number of ticks that the event stands for. */
static void count_ticks(const struct event_plan *plan, const struct record *event,
                        struct sample *sample, uint64_t period) {
    uint64_t ticks = value_number(event, plan->weight);
    event_kinds_count(sample, ticks ? ticks : 1, period);
}

void datadog_weigh_cpu(const struct event_plan *plan, const struct record *event,
                       struct sample *sample) {
    sample->key.activity = ACTIVITY_CPU_CLOCK;
    sample->key.state = STATE_RUNNING;
    count_ticks(plan, event, sample, plan->chunk_context->recording->datadog.cpu_period);
}

/* The last epoch that has ended by then, or else the first. */
static struct epoch epoch_at(const struct datadog *datadog, uint64_t time) {
    const struct epoch *all = (const struct epoch *)datadog->epochs.data;
    size_t low = 0, high = datadog->epochs.size / sizeof *all;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *(all[middle].end <= time ? &low : &high) = middle;
    }
    return high ? all[low] : (struct epoch){.threads = 1, .sampled = 1};
}

/* `state` is HotSpot's OSThread state, in which a thread that sleeps in a native method is still
 * RUNNABLE. `mode` is its JavaThread state, in which SAFEPOINT is any wait inside the JVM. */
static void classify(struct datadog *datadog, const struct event_plan *plan,
                     const struct record *event, struct row_key *key) {
    static const char *const states[] = {"PARKED", "SLEEPING", "WAITING", "CONTENDED", "SYSCALL"};
    static const enum thread_state blocked[] = {STATE_PARKED, STATE_SLEEPING, STATE_OBJECT_WAIT,
                                                STATE_MONITOR, STATE_IN_NATIVE};
    static const char *const modes[] = {"JAVA", "JVM", "SAFEPOINT", "SYSCALL"};
    static const struct row_key runnable[] = {
        {.state = STATE_RUNNING, .activity = ACTIVITY_JAVA_SECOND_CLOCK},
        {.state = STATE_RUNNING, .activity = ACTIVITY_RUNNING_SECOND_CLOCK},
        {.state = STATE_OTHER, .activity = ACTIVITY_WAITING},
        {.state = STATE_IN_NATIVE, .activity = ACTIVITY_BLOCKED_IN_NATIVE},
        {.state = STATE_NATIVE_UNSPECIFIED, .activity = ACTIVITY_IN_NATIVE}, /* Any other mode. */
    };
    const unsigned state_count = sizeof states / sizeof *states,
                   mode_count = sizeof modes / sizeof *modes;
    struct pools *pools = &datadog->chunk->pools;
    unsigned state =
        pools_choose(pools, event, plan->state, &datadog->states, states, state_count, state_count);
    if (state < state_count) {
        key->state = (uint16_t)blocked[state];
        key->activity =
            key->state == STATE_IN_NATIVE ? ACTIVITY_BLOCKED_IN_NATIVE : ACTIVITY_WAITING;
        return;
    }
    int field = metadata_field(event->type, "mode");
    unsigned mode =
        pools_choose(pools, event, field, &datadog->modes, modes, mode_count, mode_count);
    key->state = field < 0 ? STATE_UNRECORDED : runnable[mode].state;
    key->activity = field < 0 ? ACTIVITY_RUNNING_SECOND_CLOCK : runnable[mode].activity;
}

void datadog_weigh_wall(const struct event_plan *plan, const struct record *event,
                        struct sample *sample) {
    struct datadog *datadog = plan->chunk_context->datadog;
    uint64_t period = plan->chunk_context->recording->datadog.wall_period;
    classify(datadog, plan, event, &sample->key);
    count_ticks(plan, event, sample, period);
    /* A tick's samples are taken at about the end of its epoch, a little before or after. */
    struct epoch epoch = epoch_at(datadog, sample->start + period / 2);
    sample->amount.weight = saturating_scale(sample->amount.weight, epoch.threads, epoch.sampled);
    sample->tick_weight = saturating_scale(period, epoch.threads, epoch.sampled);
}

static double read_float(struct input *in, const struct record *event, int field) {
    if (field < 0 || event->type->fields[field].encoding != ENCODING_FLOAT ||
        event->type->fields[field].is_array)
        return 1;
    uint32_t bits = 0;
    float number;
    input_seek(in, event->values[field], UINT64_MAX);
    input_copy(in, &bits, sizeof bits);
    bits = be32toh(bits);
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* The weight is the number of objects of that size that the event stands for. */
void datadog_weigh_object(const struct event_plan *plan, const struct record *event,
                          struct sample *sample) {
    const struct chunk *chunk = plan->chunk_context->chunk;
    double bytes = (double)value_named(event, "size") * read_float(chunk->in, event, plan->weight);
    sample->key.activity = plan->activity;
    sample->key.state = STATE_RUNNING;
    event_kinds_count(sample, 1,
                      bytes > 0x1p63 ? UINT64_MAX
                      : bytes > 0    ? (uint64_t)(bytes + 0.5)
                                     : 0);
    if (plan->activity != ACTIVITY_LIVE)
        return;
    /* Each chunk ends with all objects that are live by then, dated by their allocation. */
    uint64_t end = chunk->extent.to - (chunk->extent.to > chunk->extent.from);
    sample->age = end > sample->start ? end - sample->start : 0;
    sample->start = end;
}

static bool sampled_then(const struct datadog *datadog, enum datadog_kind kind,
                         const struct sample *sample) {
    return sample->start >= datadog->sampled[kind].from &&
           sample->start < datadog->sampled[kind].to;
}

bool datadog_exclude(const struct datadog *datadog, struct sample *sample) {
    unsigned activity = 1U << sample->key.activity;
    if (!(activity & THREAD_TIME))
        return activity != WITH(ALLOC) || !sampled_then(datadog, DATADOG_ALLOC, sample);
    bool is_cpu =
        activity & views[VIEW_CPU].activities && !sampled_then(datadog, DATADOG_CPU, sample);
    bool is_wall =
        activity & views[VIEW_WALL].activities && !sampled_then(datadog, DATADOG_WALL, sample);
    if (is_cpu && !is_wall)
        sample->key.activity = ACTIVITY_CPU_CLOCK;
    else if (!is_cpu && activity & (WITH(JAVA) | WITH(RUNNING)))
        sample->key.activity =
            activity == WITH(JAVA) ? ACTIVITY_JAVA_SECOND_CLOCK : ACTIVITY_RUNNING_SECOND_CLOCK;
    return is_cpu || is_wall;
}
