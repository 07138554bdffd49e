/* The option `cpu-load`: the CPU quota, how much it throttled, and who used the CPUs. */
#include "agent/base/cgroup.h"
#include "agent/base/clock.h"
#include "agent/base/machine_times.h"
#include "agent/sources/source.h"
#include "common/jfr/named_event.h"

/* /proc/stat takes long with many CPUs, so a reading is followed by a pause this many times as
 * long as the CPU time that it took. */
enum { PAUSE_FACTOR = 200 };

/* Over less than this, the steps of the machine's times say nothing. */
#define SHORTEST_SPAN (50 * MILLISECOND)

#define NOT_GIVEN ((uint64_t)INT64_MIN) /* As the JDK writes it. */

struct reading {
    int64_t time, process; /* `time` is 0 while the option is off. */
    struct machine_times machine;
    struct cgroup_reading groups;
};

struct load_state {
    struct cgroup cgroup;
    struct reading last;
    int64_t next_reading;
    struct cgroup_limit described; /* By the last jdk.ContainerConfiguration. */
    bool is_described;
    uint64_t group; /* Whose totals jdk.ContainerCPUThrottling has. */
};

static void take_reading(const struct source_context *context) {
    struct load_state *state = context->state;
    int64_t cpu = now_cpu(0);
    state->last = (struct reading){now(), clocks_read(CLOCK_PROCESS_CPUTIME_ID),
                                   machine_times_read(), cgroup_read(&state->cgroup)};
    state->next_reading =
        state->last.time + max_i64(context->options->cpu_load, (now_cpu(0) - cpu) * PAUSE_FACTOR);
}

static void put_load(struct encoder *encoder, const struct reading *before,
                     const struct reading *after, const struct cgroup_limit *limit) {
    /* A sandbox may give times that stand still. */
    bool knows_machine = before->machine.set == after->machine.set &&
                         (int64_t)(after->machine.all - before->machine.all) > 0;
    int64_t idle = max_i64((int64_t)(after->machine.idle - before->machine.idle), 0),
            steal = max_i64((int64_t)(after->machine.steal - before->machine.steal), 0);
    int64_t ticks = encoder_ticks(encoder, before->time);
    const struct jfr_value values[] = {
        {"startTime", .number = (uint64_t)ticks},
        {"duration", .number = (uint64_t)(encoder_ticks(encoder, after->time) - ticks)},
        {"processTime", .number = (uint64_t)(after->process - before->process)},
        {"cpus", .number = knows_machine ? (uint64_t)after->machine.cpus : 0},
        {"idleTime", .number = knows_machine ? (uint64_t)idle : 0},
        {"stealTime", .number = knows_machine ? (uint64_t)steal : 0},
        {"quota", .number = (uint64_t)limit->quota},
        {"period", .number = (uint64_t)limit->period},
        {"throttledPeriods", .number = (uint64_t)limit->throttled_periods},
        {"throttledTime", .number = (uint64_t)limit->throttled_time},
        {0}};
    jfr_put_named_event(&encoder->events, JFR_CPU_LOAD, values);
}

static void put_configuration(struct encoder *encoder, struct load_state *state,
                              const struct cgroup_limit *limit) {
    if (state->is_described && limit->quota == state->described.quota &&
        limit->period == state->described.period)
        return;
    state->is_described = true;
    state->described = *limit;
    int64_t cpus = state->last.machine.cpus;
    if (limit->quota)
        cpus = shorter_interval(cpus, (limit->quota + limit->period - 1) / limit->period);
    const struct jfr_value values[] = {
        {"startTime", .number = (uint64_t)encoder_ticks(encoder, state->last.time)},
        {"containerType", .text = state->cgroup.version == 1 ? "cgroupv1" : "cgroupv2"},
        {"cpuSlicePeriod", .number = (uint64_t)(limit->quota ? limit->period / MICROSECOND : -1)},
        {"cpuQuota", .number = (uint64_t)(limit->quota ? limit->quota / MICROSECOND : -1)},
        {"cpuShares", .number = NOT_GIVEN},
        {"effectiveCpuCount", .number = (uint64_t)cpus},
        {"memorySoftLimit", .number = NOT_GIVEN},
        {"memoryLimit", .number = NOT_GIVEN},
        {"swapMemoryLimit", .number = NOT_GIVEN},
        {"hostTotalMemory", .number = NOT_GIVEN},
        {"hostTotalSwapMemory", .number = NOT_GIVEN},
        {0}};
    jfr_put_named_event(&encoder->events, JFR_CONTAINER_CONFIGURATION, values);
}

/* The JDK's events, for its own tools. As there, a JVM that never had a quota has none. */
static void put_container(struct encoder *encoder, struct load_state *state) {
    const struct cgroup_reading *groups = &state->last.groups;
    const struct cgroup_limit *limit = cgroup_lowest(groups);
    for (size_t i = 0; i < groups->count; i++)
        limit = groups->limits[i].id == state->group ? &groups->limits[i] : limit;
    if (limit || state->described.quota)
        put_configuration(encoder, state, limit ? limit : &(struct cgroup_limit){0});
    if (!limit)
        return;
    const struct jfr_value values[] = {
        {"startTime", .number = (uint64_t)encoder_ticks(encoder, state->last.time)},
        {"cpuElapsedSlices", .number = (uint64_t)limit->periods},
        {"cpuThrottledSlices", .number = (uint64_t)limit->throttled_periods},
        {"cpuThrottledTime", .number = (uint64_t)limit->throttled_time},
        {0}};
    jfr_put_named_event(&encoder->events, JFR_CONTAINER_THROTTLING, values);
}

static void read_and_put(struct source_context *context) {
    struct load_state *state = context->state;
    const struct reading before = state->last;
    if (!before.time || now() - before.time < SHORTEST_SPAN)
        return;
    take_reading(context);
    struct cgroup_limit limit = cgroup_compare(&before.groups, &state->last.groups);
    put_load(context->encoder, &before, &state->last, &limit);
    /* The totals stay with one group until another throttles, so that readers can subtract them. */
    state->group = limit.throttled_time ? limit.id : state->group;
    put_container(context->encoder, state);
}

static void configure(struct source_context *context, const struct options *before) {
    struct load_state *state = context->state;
    (void)before;
    if (!context->options->cpu_load) {
        state->last.time = 0;
        state->next_reading = SOURCE_NEVER;
    } else if (!state->last.time) {
        take_reading(context);
        put_container(context->encoder, state);
    } else {
        state->next_reading = state->last.time + context->options->cpu_load;
    }
}

static int64_t poll(struct source_context *context, int64_t time) {
    const struct load_state *state = context->state;
    if (time >= state->next_reading)
        read_and_put(context);
    return state->next_reading;
}

static void flush(struct source_context *context, bool is_last) {
    struct load_state *state = context->state;
    if (is_last)
        read_and_put(context);
    if (state->last.time && state->described.quota)
        put_configuration(context->encoder, state, &state->described);
}

static void repeat(struct source_context *context) {
    ((struct load_state *)context->state)->is_described = false;
}

const struct source cpu_load_source = {
    .switches = OPTION_BIT(cpu_load),
    .types = {JFR_CPU_LOAD, JFR_CONTAINER_CONFIGURATION, JFR_CONTAINER_THROTTLING},
    .state_size = sizeof(struct load_state),
    .configure = configure,
    .poll = poll,
    .snapshot = read_and_put,
    .flush = flush,
    .repeat = repeat,
};
