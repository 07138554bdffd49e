#include "cli/jfr/event_kinds.h"

#include <string.h>

static uint64_t nanos_in(const struct event_plan *plan, const struct record *event, int field) {
    return chunk_field_nanos(plan->chunk_context->chunk, event, field);
}

static void count(struct sample *sample, uint64_t samples, uint64_t each) {
    sample->amount.counted = samples;
    sample->tick_weight = sample->interval = each;
    if (__builtin_mul_overflow(samples, each, &sample->amount.weight))
        sample->amount.weight = UINT64_MAX;
}

/* The event's type outranks its state, but that --portable writes every sample as running. */
static void weigh_own(const struct event_plan *plan, const struct record *event,
                      struct sample *sample) {
    struct row_key *key = &sample->key;
    if (plan->activity == ACTIVITY_BLOCKED_IN_NATIVE)
        key->state = STATE_IN_NATIVE;
    else if (plan->activity == ACTIVITY_WAITING && key->state == STATE_RUNNING)
        key->state = STATE_OTHER;
    else if (plan->activity == ACTIVITY_RUNNING && key->state == STATE_UNKNOWN)
        key->state = STATE_RUNNING;

    uint64_t weight = value_number(event, plan->weight);
    sample->amount = (struct amount){.weight = weight, .uncounted = weight};
    sample->span = value_number(event, plan->span);
    sample->tick_weight = weight;
    if (key->state == STATE_NATIVE_UNSPECIFIED)
        key->activity = ACTIVITY_IN_NATIVE;
    if (key->state == STATE_RUNNING || key->state == STATE_NATIVE_UNSPECIFIED)
        return;
    bool is_native = key->state == STATE_IN_NATIVE;
    uint64_t tick =
        plan->chunk_context->recording->intervals[is_native ? INTERVAL_NATIVE : INTERVAL_WAIT];
    key->activity = is_native ? ACTIVITY_BLOCKED_IN_NATIVE : ACTIVITY_WAITING;
    key->state = key->state == STATE_UNKNOWN ? STATE_OTHER : key->state;
    sample->tick_weight = tick && tick < weight ? tick : weight;
}

static void weigh_jdk(const struct event_plan *plan, const struct record *event,
                      struct sample *sample) {
    sample->key.activity = plan->activity;
    sample->key.state =
        plan->activity == ACTIVITY_IN_NATIVE ? STATE_NATIVE_UNSPECIFIED : STATE_RUNNING;
    count(sample, 1, plan->weight < 0 ? plan->period : nanos_in(plan, event, plan->weight));
    if (plan->weight >= 0)
        sample->interval = plan->chunk_context->recording->jdk.cpu_period;
}

/* Its wall clock says STATE_SLEEPING or STATE_RUNNABLE, and its other clocks STATE_DEFAULT. */
static void weigh_async(const struct event_plan *plan, const struct record *event,
                        struct sample *sample) {
    const struct recording_info *recording = plan->chunk_context->recording;
    bool is_asleep = sample->key.state == STATE_SLEEPING;
    bool is_wall = plan->count >= 0 || is_asleep ||
                   (recording->async.has_wall &&
                    (!recording->async.has_event || sample->key.state != STATE_RUNNING));
    bool has_two = recording->async.has_event && recording->async.has_wall;
    sample->key.activity = is_asleep  ? ACTIVITY_IDLE
                           : !has_two ? ACTIVITY_RUNNING
                           : is_wall  ? ACTIVITY_RUNNING_SECOND_CLOCK
                                      : ACTIVITY_CPU_CLOCK;
    sample->key.state = is_asleep ? STATE_OTHER : STATE_RUNNING;
    sample->span = nanos_in(plan, event, plan->span);
    count(sample, plan->count < 0 ? 1 : value_number(event, plan->count),
          is_wall ? recording->async.wall_period : recording->async.event_period);
}

static void weigh_memory(const struct event_plan *plan, const struct record *event,
                         struct sample *sample) {
    uint64_t bytes = value_number(event, plan->weight);
    sample->key.activity = plan->activity;
    sample->key.state = STATE_RUNNING;
    count(sample, 1, bytes ? bytes : value_named(event, "allocationSize"));
}

static void weigh_lock(const struct event_plan *plan, const struct record *event,
                       struct sample *sample) {
    sample->key.activity = ACTIVITY_LOCK;
    sample->key.state =
        metadata_field(event->type, "parkedClass") < 0 ? STATE_MONITOR : STATE_PARKED;
    sample->span = nanos_in(plan, event, plan->duration);
    uint64_t weight = plan->weight < 0 ? 0 : value_number(event, plan->weight);
    count(sample, event_kinds_multiplicity(weight, sample->span), sample->span);
    sample->tick_weight = sample->amount.weight;
}

static const struct kind {
    const char *event;
    void (*weigh)(const struct event_plan *plan, const struct record *event, struct sample *sample);
    enum activity activity;
    const char *weight, *leaf; /* Names of fields. */
} kinds[] = {
    {"jdk.ExecutionSample", weigh_own, ACTIVITY_RUNNING, "weight", ""},
    {"jdk.NativeMethodSample", weigh_own, ACTIVITY_BLOCKED_IN_NATIVE, "weight", ""},
    {"sampler.WaitSample", weigh_own, ACTIVITY_WAITING, "weight", ""},
    {"jdk.CPUTimeSample", weigh_jdk, ACTIVITY_CPU_CLOCK, "samplingPeriod", ""},
    {"profiler.WallClockSample", weigh_async, ACTIVITY_RUNNING, "", ""},
    {"jdk.ObjectAllocationSample", weigh_memory, ACTIVITY_ALLOC, "weight", "objectClass"},
    {"jdk.ObjectAllocationInNewTLAB", weigh_memory, ACTIVITY_ALLOC, "tlabSize", "objectClass"},
    {"jdk.ObjectAllocationOutsideTLAB", weigh_memory, ACTIVITY_ALLOC, "", "objectClass"},
    {"sampler.LiveObject", weigh_memory, ACTIVITY_LIVE, "weight", "objectClass"},
    {"profiler.LiveObject", weigh_memory, ACTIVITY_LIVE, "", "objectClass"},
    {"jdk.JavaMonitorEnter", weigh_lock, ACTIVITY_LOCK, "weight", "monitorClass"},
    {"jdk.ThreadPark", weigh_lock, ACTIVITY_LOCK, "weight", "parkedClass"},
};

/* Other profilers use two of the agent's event names, without a weight. */
static void plan_foreign(struct event_plan *plan) {
    const struct recording_info *recording = plan->chunk_context->recording;
    bool is_native = plan->activity == ACTIVITY_BLOCKED_IN_NATIVE;
    plan->weigh = recording->async.wrote_chunk ? weigh_async : weigh_jdk;
    plan->is_undersampled = !recording->async.wrote_chunk;
    plan->period = is_native ? recording->jdk.native_period : recording->jdk.java_period;
    plan->activity = is_native                      ? ACTIVITY_IN_NATIVE
                     : recording->jdk.has_cpu_clock ? ACTIVITY_JAVA_SECOND_CLOCK
                                                    : ACTIVITY_JAVA;
}

static int either_field(const struct type *type, const char *name, const char *other) {
    int field = metadata_field(type, name);
    return field < 0 ? metadata_field(type, other) : field;
}

struct event_plan event_kinds_plan(const struct chunk_context *chunk_context,
                                   const struct type *type) {
    const struct kind *kind = kinds, *end = kinds + sizeof kinds / sizeof *kinds;
    while (kind < end && strcmp(kind->event, type->name) != 0)
        kind++;
    if (kind == end)
        return (struct event_plan){0};
    struct event_plan plan = {.weigh = kind->weigh,
                              .chunk_context = chunk_context,
                              .activity = kind->activity,
                              .start = metadata_field(type, "startTime"),
                              .thread = either_field(type, "sampledThread", "eventThread"),
                              .mounted = metadata_field(type, "virtualThread"),
                              .context = metadata_field(type, "context"),
                              .stack = metadata_field(type, "stackTrace"),
                              .state = metadata_field(type, "state"),
                              .vm_tag = metadata_field(type, "vmTag"),
                              .leaf = metadata_field(type, kind->leaf),
                              .weight = metadata_field(type, kind->weight),
                              .duration = metadata_field(type, "duration"),
                              .count = metadata_field(type, "samples"),
                              .age = metadata_field(type, "objectAge"),
                              .span = either_field(type, "span", "timeSpan")};
    if (plan.weigh == weigh_own && plan.weight < 0)
        plan_foreign(&plan);
    if (plan.activity == ACTIVITY_CPU_CLOCK && !chunk_context->recording->jdk.has_periodic)
        plan.activity = ACTIVITY_RUNNING;
    /* The JDK picks these among its TLAB events. */
    plan.is_redundant = strcmp(type->name, "jdk.ObjectAllocationSample") == 0 &&
                        chunk_has(chunk_context->chunk, "jdk.ObjectAllocationInNewTLAB");
    return plan;
}
