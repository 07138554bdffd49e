#include "cli/profile/cpu_load.h"

#include "cli/profile/timeline_events.h"

/* Returns NULL when out of memory. */
static struct cpu_load *find(struct profile *profile, uint32_t jvm) {
    struct buffer *loads = &profile->cpu_loads;
    while (!profile_failed(profile) && loads->size / sizeof(struct cpu_load) <= jvm)
        buffer_append(loads, &(struct cpu_load){0}, sizeof(struct cpu_load));
    return profile_failed(profile) ? NULL : (struct cpu_load *)loads->data + jvm;
}

static void add(uint64_t *sum, uint64_t more) { *sum = saturating_add(*sum, more); }

static uint64_t least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t capacity_of(const struct cpu_reading *reading) {
    return saturating_scale(reading->time.to - reading->time.from, reading->cpus, 1);
}

/* The kernel samples busy time at its ticks, but measures idle time. */
uint64_t cpu_reading_others(const struct cpu_reading *reading) {
    uint64_t capacity = capacity_of(reading);
    return capacity -
           least(capacity,
                 saturating_add(reading->process, saturating_add(reading->idle, reading->steal)));
}

static void add_shares(struct cpu_shares *shares, const struct cpu_reading *reading) {
    add(&shares->nanos, reading->time.to - reading->time.from);
    add(&shares->capacity, capacity_of(reading));
    add(&shares->process, reading->process);
    add(&shares->others, cpu_reading_others(reading));
    add(&shares->steal, reading->steal);
}

static void add_throttling(struct cpu_load *load, const struct cpu_reading *reading) {
    struct cpu_quota quota = reading->quota;
    bool is_unseen = !quota.period && reading->throttled_time && !reading->throttled_periods;
    add(&load->throttled_time, reading->throttled_time);
    add(&load->unseen_throttled_time, is_unseen ? reading->throttled_time : 0);
    if (is_unseen)
        return;
    load->has_quota_changed |=
        load->knows_quota && cpu_quota_cpus(quota) != cpu_quota_cpus(load->quota);
    load->knows_quota = true;
    if (reading->throttled_time >= load->most_throttled) {
        load->most_throttled = reading->throttled_time;
        load->quota = quota;
    }
    add(&load->in_throttled_periods, saturating_scale(reading->throttled_periods, quota.period, 1));
    uint64_t exhausted =
        reading->process ? saturating_scale(reading->throttled_periods, quota.time, 1) : 0;
    add(&load->exhausted, exhausted);
    add(&load->used_of_exhausted, least(exhausted, reading->process));
}

static bool clip(struct cpu_reading *reading, struct range range) {
    uint64_t whole = reading->time.to - reading->time.from;
    reading->time = range_clip(range, reading->time);
    uint64_t part = reading->time.to - reading->time.from;
    uint64_t *amounts[] = {&reading->process, &reading->idle, &reading->steal,
                           &reading->throttled_periods, &reading->throttled_time};
    for (size_t i = 0; part && i < sizeof amounts / sizeof *amounts; i++)
        *amounts[i] = saturating_scale(*amounts[i], part, whole);
    return part > 0;
}

bool cpu_load_add(struct profile *profile, struct cpu_reading reading) {
    enum { IDLE_ONE_IN = 8 };
    struct cpu_load *load = find(profile, reading.jvm);
    if (!load || !clip(&reading, profile->selection.range))
        return false;
    add_throttling(load, &reading);
    add(&load->nanos, reading.time.to - reading.time.from);
    if (reading.cpus)
        add_shares(&load->all, &reading);
    if (reading.cpus && reading.idle < capacity_of(&reading) / IDLE_ONE_IN)
        add_shares(&load->saturated, &reading);
    if (profile->timeline && profile->cpu_readings.size / sizeof reading < TIMELINE_EVENT_LIMIT)
        buffer_append(&profile->cpu_readings, &reading, sizeof reading);
    return true;
}

bool cpu_load_add_jdk_quota(struct profile *profile, uint32_t jvm, struct cpu_quota quota) {
    struct cpu_load *load = find(profile, jvm);
    if (load)
        load->jdk.quota = quota;
    return true;
}

/* Totals that have fallen are those of another group, or of an earlier file. */
bool cpu_load_add_jdk_totals(struct profile *profile, uint32_t jvm, uint64_t time,
                             uint64_t throttled_periods, uint64_t throttled_time) {
    struct cpu_load *load = find(profile, jvm);
    if (!load)
        return true;
    bool follows = load->jdk.time && time > load->jdk.time && load->jdk.quota.period &&
                   throttled_periods >= load->jdk.throttled_periods &&
                   throttled_time >= load->jdk.throttled_time;
    struct cpu_reading reading = {.jvm = jvm,
                                  .time = {load->jdk.time, time},
                                  .quota = load->jdk.quota,
                                  .throttled_periods =
                                      throttled_periods - load->jdk.throttled_periods,
                                  .throttled_time = throttled_time - load->jdk.throttled_time};
    load->jdk.time = time;
    load->jdk.throttled_periods = throttled_periods;
    load->jdk.throttled_time = throttled_time;
    if (follows)
        cpu_load_add(profile, reading);
    return true;
}

struct cpu_load cpu_load_of(const struct profile *profile, uint32_t jvm) {
    struct cpu_load load = {0};
    if (jvm < profile->cpu_loads.size / sizeof load)
        load = ((const struct cpu_load *)profile->cpu_loads.data)[jvm];
    if (!load.nanos)
        load.quota = load.jdk.quota;
    load.in_throttled_periods = least(load.in_throttled_periods, load.nanos);
    return load;
}

bool cpu_load_is_throttled(const struct cpu_load *load) {
    return load->nanos && load->throttled_time >= load->nanos / 20 &&
           (cpu_load_has_unseen_quota(load) || load->in_throttled_periods >= load->nanos / 10);
}

bool cpu_load_is_saturated(const struct cpu_load *load) {
    return load->saturated.nanos && load->saturated.nanos >= load->all.nanos / 4;
}

bool cpu_load_is_machine_busy(const struct cpu_load *load) {
    return cpu_load_is_saturated(load) &&
           saturating_add(load->saturated.others, load->saturated.steal) >=
               load->saturated.capacity / 4;
}
