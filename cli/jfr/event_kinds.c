#include "cli/jfr/event_kinds.h"

#include "cli/jfr/cpu_load_events.h"
#include "cli/jfr/datadog.h"
#include "cli/jfr/deadlock_event.h"
#include "cli/jfr/pause_events.h"
#include <string.h>

static uint64_t nanos_in(const struct event_plan *plan, const struct record *event, int field) {
    return chunk_field_nanos(plan->chunk_context->chunk, event, field);
}

void event_kinds_count(struct sample *sample, uint64_t samples, uint64_t each) {
    sample->amount.counted = samples;
    sample->tick_weight = sample->interval = each;
    if (__builtin_mul_overflow(samples, each, &sample->amount.weight))
        sample->amount.weight = UINT64_MAX;
}

/* For the agent's samples of time. The event's type decides the activity. The exception is
 * jdk.ExecutionSample, where the state decides, because --portable writes every sample as that
 * type. */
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
    if (plan->waits >= 0) {
        uint64_t count = value_number(event, plan->waits);
        sample->wait_length = sample->span / (count ? count : 1) | 1;
    }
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
    event_kinds_count(sample, 1,
                      plan->weight < 0 ? plan->period : nanos_in(plan, event, plan->weight));
    if (plan->weight >= 0)
        sample->interval = plan->chunk_context->recording->jdk.cpu_period;
}

/* For async-profiler. Its wall clock gives the state STATE_SLEEPING or STATE_RUNNABLE, and its
 * other clocks give STATE_DEFAULT. */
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
    event_kinds_count(sample, plan->count < 0 ? 1 : value_number(event, plan->count),
                      is_wall ? recording->async.wall_period : recording->async.event_period);
}

/* For the rows of EVENT_VIEWS. What the weight field means depends on the unit of the view. */
static void weigh_event(const struct event_plan *plan, const struct record *event,
                        struct sample *sample) {
    uint64_t weight = value_number(event, plan->weight);
    sample->age = value_number(event, plan->age);
    sample->key.activity = plan->activity;
    sample->key.state = plan->fixed_state;
    switch (plan->unit) {
    case UNIT_BYTES: /* Without a weight, other profilers' events give the object's own size. */
        event_kinds_count(sample, 1, weight ? weight : value_named(event, "allocationSize"));
        break;
    case UNIT_NS: /* The event lasts `duration`. A larger weight stands for several such events. */
        sample->span = nanos_in(plan, event, plan->duration);
        event_kinds_count(sample, event_kinds_multiplicity(weight, sample->span), sample->span);
        break;
    case UNIT_SAMPLES: /* The weight is the number of occurrences, and 1 by default. */
    case UNIT_DEFAULT:
        event_kinds_count(sample, weight ? weight : 1, 1);
        break;
    }
    sample->tick_weight = sample->amount.weight;
}

/* The state is the owner's, and the weight the waiters'. */
static void weigh_blame(const struct event_plan *plan, const struct record *event,
                        struct sample *sample) {
    sample->key.activity = plan->activity;
    sample->key.state = sample->key.state == STATE_UNKNOWN ? STATE_OTHER : sample->key.state;
    event_kinds_count(sample, 1, value_number(event, plan->weight));
}

/* A sample of a late thread has a weight, but no duration. */
static void weigh_late(const struct event_plan *plan, const struct record *event,
                       struct sample *sample) {
    weigh_event(plan, event, sample);
    event_kinds_count(sample, 1, value_number(event, plan->weight));
}

/* A long stall comes in parts, and counts once. A brief one can stand for several. */
static void weigh_stall(const struct event_plan *plan, const struct record *event,
                        struct sample *sample) {
    weigh_event(plan, event, sample);
    if (plan->weight >= 0)
        sample->tick_weight = sample->amount.weight = value_number(event, plan->weight);
    if (value_named(event, "continued"))
        sample->amount.counted = 0;
}

/* clang-format off */
const struct event_kind event_kinds[] = {
    {"jdk.ExecutionSample", weigh_own, ACTIVITY_RUNNING, .weight = "weight"},
    {"jdk.NativeMethodSample", weigh_own, ACTIVITY_BLOCKED_IN_NATIVE, .weight = "weight"},
    {"sampler.WaitSample", weigh_own, ACTIVITY_WAITING, .weight = "weight"},
    {"jdk.CPUTimeSample", weigh_jdk, ACTIVITY_CPU_CLOCK, .weight = "samplingPeriod"},
    {"profiler.WallClockSample", weigh_async, .activity = ACTIVITY_RUNNING},
    {"datadog.ExecutionSample", datadog_weigh_cpu, ACTIVITY_RUNNING, .weight = "weight"},
    {"datadog.MethodSample", datadog_weigh_wall, ACTIVITY_RUNNING, .weight = "weight"},

    {"jdk.ObjectAllocationSample", weigh_event, ACTIVITY_ALLOC, "weight", .leaf = "objectClass"},
    {"jdk.ObjectAllocationInNewTLAB", weigh_event, ACTIVITY_ALLOC, "tlabSize",
     .leaf = "objectClass"},
    {"jdk.ObjectAllocationOutsideTLAB", weigh_event, ACTIVITY_ALLOC, .leaf = "objectClass"},
    {"sampler.LiveObject", weigh_event, ACTIVITY_LIVE, "weight", .leaf = "objectClass"},
    {"profiler.LiveObject", weigh_event, ACTIVITY_LIVE, .leaf = "objectClass"},
    {"datadog.ObjectSample", datadog_weigh_object, ACTIVITY_ALLOC, "weight", .leaf = "objectClass"},
    {"datadog.HeapLiveObject", datadog_weigh_object, ACTIVITY_LIVE, "weight",
     .leaf = "objectClass"},
    {"jdk.JavaMonitorEnter", weigh_event, ACTIVITY_LOCK, "weight", .leaf = "monitorClass",
     .state = STATE_MONITOR},
    {"jdk.ThreadPark", weigh_event, ACTIVITY_LOCK, "weight", .leaf = "parkedClass",
     .state = STATE_PARKED},
    {"sampler.LockBlame", weigh_blame, ACTIVITY_BLAME, .weight = "weight"},
    {"sampler.Deadlock", .read = deadlock_event_read},
    {"sampler.LateThread", weigh_late, ACTIVITY_LATE, .weight = "weight"},
    {"jdk.ZAllocationStall", weigh_stall, ACTIVITY_STALL, "weight", .state = STATE_OTHER},
    {"sampler.ShenandoahAllocationStall", weigh_stall, ACTIVITY_STALL, "weight",
     .state = STATE_OTHER},
    {"sampler.ClassInitializationWait", weigh_stall, ACTIVITY_CLINIT, "weight",
     .leaf = "awaitedClass", .detail = "initializingThread", .state = STATE_OTHER},
    {"jdk.Deoptimization", weigh_event, ACTIVITY_DEOPT, "weight", .leaf = "reason"},

    {"sampler.Health", .read = non_sample_read_health},
    {"jdk.CPUTimeSamplesLost", .read = non_sample_read_lost_samples},
    {"sampler.CpuLoad", .read = cpu_load_read},
    {"jdk.ContainerConfiguration", .read = cpu_load_read_configuration},
    {"jdk.ContainerCPUThrottling", .read = cpu_load_read_throttling},
    {"jdk.GCPhasePause", .read = non_sample_read_gc_pause},
    {"jdk.GarbageCollection", .read = pause_events_read_collection},
    {"jdk.GCHeapSummary", .read = pause_events_read_heap},
    {"jdk.SafepointBegin", .read = pause_events_read_begin},
    {"jdk.ExecuteVMOperation", .read = pause_events_read_operation},
    {"sampler.PauseSupport", .read = pause_events_read_support},
    {"sampler.Span", .read = non_sample_read_slow_scope, .needs = KEEP_SCOPES},
    {"sampler.Counter", .read = non_sample_read_counter, .needs = KEEP_COUNTERS},
    {"sampler.MethodCount", .read = non_sample_read_method_count, .needs = KEEP_CALLS},
    {"sampler.MethodLatency", .read = non_sample_read_method_latency, .needs = KEEP_LATENCY},
    {"sampler.HotMethod", .read = non_sample_read_hot_method, .needs = KEEP_CALLS},

    {.type = "jdk.JVMInformation"},
    {.type = "jdk.ActiveSetting"},
    {.type = "sampler.Settings"},
    {0},
};
/* clang-format on */

const struct event_kind *event_kinds_find(const char *type) {
    const struct event_kind *kind = event_kinds;
    while (kind->type && strcmp(kind->type, type) != 0)
        kind++;
    return kind->type ? kind : NULL;
}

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
    const struct event_kind *kind = event_kinds_find(type->name);
    if (!kind || kind->needs & ~chunk_context->keeps)
        return (struct event_plan){0};
    struct event_plan plan = {.weigh = kind->weigh,
                              .read = kind->read,
                              .fixed_state = kind->state,
                              .unit = view_of_activity(kind->activity)->unit,
                              .chunk_context = chunk_context,
                              .activity = kind->activity,
                              .start = metadata_field(type, "startTime"),
                              .thread = either_field(type, "sampledThread", "eventThread"),
                              .mounted = metadata_field(type, "virtualThread"),
                              .context = metadata_field(type, "context"),
                              .stack = metadata_field(type, "stackTrace"),
                              .state = metadata_field(type, "state"),
                              .vm_tag = metadata_field(type, "vmTag"),
                              .leaf = kind->leaf ? metadata_field(type, kind->leaf) : -1,
                              .detail = kind->detail ? metadata_field(type, kind->detail) : -1,
                              .weight = kind->weight ? metadata_field(type, kind->weight) : -1,
                              .duration = metadata_field(type, "duration"),
                              .count = metadata_field(type, "samples"),
                              .age = metadata_field(type, "objectAge"),
                              .uneven = metadata_field(type, "uneven"),
                              .system_call = metadata_field(type, "systemCall"),
                              .descriptor = metadata_field(type, "descriptor"),
                              .target = metadata_field(type, "target"),
                              .waits = metadata_field(type, "waits"),
                              .waited_before = metadata_field(type, "waitedBefore"),
                              .lock_class = metadata_field(type, "lockClass"),
                              .address = metadata_field(type, "address"),
                              .span = either_field(type, "span", "timeSpan")};
    plan.is_in_snapshot =
        plan.age >= 0 || (plan.weigh == datadog_weigh_object && plan.activity == ACTIVITY_LIVE);
    if (plan.weigh == weigh_own && plan.weight < 0)
        plan_foreign(&plan);
    if (plan.activity == ACTIVITY_CPU_CLOCK && !chunk_context->recording->jdk.has_periodic)
        plan.activity = ACTIVITY_RUNNING;
    /* The JDK's allocation samples are a subset of its TLAB events, so they would count twice. */
    plan.is_redundant = strcmp(type->name, "jdk.ObjectAllocationSample") == 0 &&
                        chunk_has(chunk_context->chunk, "jdk.ObjectAllocationInNewTLAB");
    return plan;
}
