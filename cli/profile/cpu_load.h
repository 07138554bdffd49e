/* What limited each JVM's CPU time: a quota, other processes, or a hypervisor. */
#pragma once
#include "cli/profile/profile.h"

/* Times are in nanoseconds. */
struct cpu_quota {
    uint64_t time, period; /* Both are 0 if there is none, or if it is unknown. */
};

/* What happened in one range of time. */
struct cpu_reading {
    uint32_t jvm;
    uint32_t cpus; /* That the JVM may use. If 0, the next three are unknown. */
    uint64_t process, idle, steal;
    struct range time;
    struct cpu_quota quota;
    uint64_t throttled_periods;
    uint64_t throttled_time; /* Summed over the CPUs. */
};

/* Sums of the readings that know the machine. `capacity` is `nanos` times the number of CPUs. */
struct cpu_shares {
    uint64_t nanos, capacity, process, others, steal;
};

/* Sums of one JVM's readings within the selected range. */
struct cpu_load {
    uint64_t nanos;
    struct cpu_shares all, saturated; /* The second is of the readings with hardly any idle time. */
    struct cpu_quota quota; /* That of the reading with the most throttling, or else the last. */
    bool knows_quota, has_quota_changed;
    uint64_t throttled_time, most_throttled;
    uint64_t unseen_throttled_time; /* The part that is due to a quota which the JVM cannot see. */
    uint64_t in_throttled_periods;  /* The wall time of the periods that were throttled. */
    /* For the readings that know the JVM's CPU time: the quota of those periods, and the most that
     * the JVM can have used of it. */
    uint64_t exhausted, used_of_exhausted;
    struct { /* The JDK's recorder gives totals, and the quota in another event. */
        uint64_t time, throttled_periods, throttled_time;
        struct cpu_quota quota;
    } jdk;
};

/* Each returns whether the selection includes the event. */
bool cpu_load_add(struct profile *profile, struct cpu_reading reading);
bool cpu_load_add_jdk_quota(struct profile *profile, uint32_t jvm, struct cpu_quota quota);
bool cpu_load_add_jdk_totals(struct profile *profile, uint32_t jvm, uint64_t time,
                             uint64_t throttled_periods, uint64_t throttled_time);

/* All zeros if nothing is known. */
struct cpu_load cpu_load_of(const struct profile *profile, uint32_t jvm);

/* The CPU time of all other processes, on the CPUs that the JVM may use. */
uint64_t cpu_reading_others(const struct cpu_reading *reading);

static inline double cpu_quota_cpus(struct cpu_quota quota) {
    return quota.period ? (double)quota.time / (double)quota.period : 0;
}

/* Whether most of the throttling is due to a quota which the JVM cannot see. */
static inline bool cpu_load_has_unseen_quota(const struct cpu_load *load) {
    return load->unseen_throttled_time > load->throttled_time / 2;
}

/* Whether the quota cost enough time to matter. */
bool cpu_load_is_throttled(const struct cpu_load *load);

/* Whether the CPUs had no time to spare for much of the time; and whether others took much of it.
 */
bool cpu_load_is_saturated(const struct cpu_load *load);
bool cpu_load_is_machine_busy(const struct cpu_load *load);
