#include "cli/jfr/cpu_load_events.h"

#include "cli/profile/cpu_load.h"
#include "common/units.h"

/* The JDK writes -1 or -2 for what it does not know. */
static uint64_t amount_in(const struct record *event, const char *field) {
    uint64_t value = value_named(event, field);
    return value > INT64_MAX ? 0 : value;
}

static struct cpu_quota quota_of(uint64_t time, uint64_t period) {
    return time && period ? (struct cpu_quota){time, period} : (struct cpu_quota){0};
}

bool cpu_load_read(struct resolver *resolver, const struct chunk *chunk,
                   const struct record *event) {
    uint64_t start = chunk_time(chunk, value_named(event, "startTime"));
    return cpu_load_add(
        resolver->profile,
        (struct cpu_reading){.jvm = resolver->jvm,
                             .cpus = (uint16_t)amount_in(event, "cpus"),
                             .process = amount_in(event, "processTime"),
                             .idle = amount_in(event, "idleTime"),
                             .steal = amount_in(event, "stealTime"),
                             .time = {start, saturating_add(start, amount_in(event, "duration"))},
                             .quota =
                                 quota_of(amount_in(event, "quota"), amount_in(event, "period")),
                             .throttled_periods = amount_in(event, "throttledPeriods"),
                             .throttled_time = amount_in(event, "throttledTime")});
}

/* The agent writes the JDK's events too, but its own says more. */
static bool is_agents(const struct chunk *chunk) {
    return metadata_find(&chunk->metadata, "sampler.CpuLoad") != NULL;
}

bool cpu_load_read_configuration(struct resolver *resolver, const struct chunk *chunk,
                                 const struct record *event) {
    return is_agents(chunk) ||
           cpu_load_add_jdk_quota(
               resolver->profile, resolver->jvm,
               quota_of(saturating_scale(amount_in(event, "cpuQuota"), MICROSECOND, 1),
                        saturating_scale(amount_in(event, "cpuSlicePeriod"), MICROSECOND, 1)));
}

bool cpu_load_read_throttling(struct resolver *resolver, const struct chunk *chunk,
                              const struct record *event) {
    return is_agents(chunk) ||
           cpu_load_add_jdk_totals(
               resolver->profile, resolver->jvm, chunk_time(chunk, value_named(event, "startTime")),
               amount_in(event, "cpuThrottledSlices"), amount_in(event, "cpuThrottledTime"));
}
