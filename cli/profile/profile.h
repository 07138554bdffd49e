/* The selected samples, added up. Readers fill it in and every output format is made from it.
 * Its memory grows with the distinct stacks and threads, not with the number of samples. */
#pragma once
#include "cli/base/saturating.h"
#include "cli/profile/frames.h"
#include "common/map.h"

/* Sums stop at the largest number instead of wrapping. */
struct amount {
    uint64_t weight; /* Nanoseconds or bytes. 0 where a recording gives neither. */
    /* In the unit `samples`, it is `counted` plus `uncounted` over the interval. */
    uint64_t counted;   /* Other profilers' samples, allocations and waits for locks. */
    uint64_t uncounted; /* The weight of the rest: the agent's samples of time. */
};

/* Samples that agree in all of these are added up in one row. */
struct row_key {
    uint32_t stack, thread;
    uint32_t vm_tag;  /* A name. Of a live object, that of its age instead. */
    uint32_t tag;     /* A name; empty for none. */
    uint32_t ids;     /* The same for the trace and span, if the profile keeps them. */
    uint32_t mounted; /* The virtual thread that `thread` carries, plus one; or 0. */
    uint16_t state;   /* Below STATE_COUNT. */
    uint16_t activity;
};

struct row {
    struct row_key key;
    struct amount amount;
};

struct thread {
    uint32_t jvm, name;
    uint64_t id; /* The tid or, of a virtual thread, its id in Java. 0 if unknown. */
};

/* Outside a diff, all is SIDE_AFTER. */
enum side { SIDE_AFTER, SIDE_BEFORE, SIDE_COUNT };

struct jvm {
    uint32_t name, version; /* Names: of the main class or jar, and of the JVM's release. */
    uint64_t pid;           /* 0 if unknown. */
    enum side side;
    struct range extent;     /* Of its chunks, within the selection's range. */
    uint64_t recorded_nanos; /* The same, less any gaps. */
};

enum health_unit { HEALTH_IN_COUNTS, HEALTH_IN_NANOS, HEALTH_IN_BYTES };

/* A field of sampler.Health: its sum, or for bytes its peak. */
struct health {
    uint32_t name, description;
    enum health_unit unit;
    uint64_t value;
};

/* The samples of one side and activity. */
struct activity_sum {
    uint64_t weight, samples;
    double variance; /* Of the weight, by chance alone. */
};

/* What a profile can keep in addition to its samples. */
enum { KEEP_SCOPES = 1 << 0, KEEP_COUNTERS = 1 << 1, KEEP_CALLS = 1 << 2 };

/* Starts as all zeros but for the first group of fields. Names, threads and JVMs go by numbers,
 * each counting from 0; name 0 is empty. Running out of memory is remembered: ask profile_failed
 * before using them. */
struct profile {
    struct selection selection;
    struct detail detail;
    bool keeps_mounted; /* Rows tell virtual threads apart, which takes memory for each. */
    bool keeps_ids;     /* The same for spans. */
    unsigned keeps;     /* KEEP_ bits. */
    bool is_reversed;   /* Rows have their stacks from leaf to root. */
    enum side side;     /* Of what is read next. */
    FILE *timeline;     /* Gets a struct timeline_sample for each sample, unless it is NULL. */
    struct debug_info *debug; /* Where native frames get their lines, unless it is NULL. */

    struct amount total;
    struct activity_sum parts[SIDE_COUNT][ACTIVITY_COUNT];
    uint64_t own_events;      /* Those that make up total.uncounted. */
    uint64_t foreign_samples; /* Other profilers' samples of time. */
    uint64_t untimed;         /* Those of them that have no weight. */
    unsigned activities_seen; /* Selected or not. */
    unsigned activities_kept;
    unsigned activities_undersampled; /* Those from the JDK's sampler, which skips threads. */
    uint64_t lost;                    /* Samples that another profiler says it has lost. */
    uint32_t other_event; /* The name of what its samples count, where that is not time. */
    struct range extent;  /* Of all the selected JVMs' chunks, whatever the range. */
    struct {
        uint64_t smallest; /* 0 if it was never on. */
        bool was_off;
    } intervals[INTERVAL_COUNT];
    struct bounds {
        uint64_t smallest, largest; /* 0 if there are none. */
    } foreign_intervals[ACTIVITY_COUNT];
    struct {
        uint64_t running, blocked;
    } held; /* The time in the agent's samples, selected or not. */
    struct {
        uint64_t files; /* How many have been begun. */
        struct map chunks;
        struct buffer extents;
    } overlap;
    struct {
        uint32_t globs; /* The first value of the agent's `thread` option: a name. */
        bool is_known, varies;
    } thread_filter;
    uint64_t slow_threshold, counters_period; /* The largest; 0 if never on. */
    struct {
        uint64_t count, nanos, longest;
    } paused;
    struct buffer scopes, pauses, points; /* See beside.h. The last two only with a timeline. */
    bool has_too_many_events;
    struct {
        struct keyed_table methods; /* See calls.h. */
        struct map cpu;             /* By stack. */
        uint32_t pattern;           /* A name: the last that was not empty. */
        bool varies, failed;
    } calls;
    struct {
        struct map times; /* See census.h. By JVM. */
        struct buffer held;
    } live_snapshot;
    struct intern names, stacks;
    struct keyed_table methods, frames, threads, virtual_groups, jvms, rows, health, series;
    struct buffer stack_filter_cache; /* For each stack, what the selection makes of it. */
    struct buffer warnings;           /* Lines about the files that were read. */
    struct buffer scratch;            /* Empty between calls. */
};

bool profile_failed(const struct profile *profile);

/* Leaves the timeline and the debug files to their owner. */
void profile_free(struct profile *profile);

/* Filling in. Texts go through name_clean, and NULL is empty. */

uint32_t profile_add_name(struct profile *profile, const char *text);
uint32_t profile_add_thread(struct profile *profile, struct thread thread);

/* Adds a chunk's extent to that of the JVM with the same name, pid and side. */
uint32_t profile_add_jvm(struct profile *profile, struct jvm jvm);
void profile_add_health(struct profile *profile, struct health health);

/* 0 is off. */
void profile_add_interval(struct profile *profile, enum interval interval, uint64_t nanos);

/* Empty for all threads. */
void profile_add_thread_filter(struct profile *profile, const char *globs);

/* Empties the scratch buffer, and returns what it held as a clean name. */
const char *profile_take_scratch(struct profile *profile);

void amount_add(struct amount *sum, struct amount more);

/* Looking up. Pointers last until the profile changes. */

const char *profile_name(const struct profile *profile, uint32_t name);
const char *profile_tag_name(const struct profile *profile, uint32_t tag);
const struct thread *profile_threads(const struct profile *profile, size_t *count);
const struct jvm *profile_jvms(const struct profile *profile, size_t *count);
const struct row *profile_rows(const struct profile *profile, size_t *count);
const struct health *profile_health(const struct profile *profile, size_t *count);
const struct jvm *profile_jvm_of(const struct profile *profile, struct row_key key);

/* The sum of a field of sampler.Health, or 0 if no recording has it. */
uint64_t profile_health_value(const struct profile *profile, const char *name);

/* The samples that the agent dropped, for any cause. */
uint64_t profile_dropped(const struct profile *profile);

/* The selected JVMs' extents as one. */
struct range profile_recorded(const struct profile *profile);

/* NULL if no recording left threads out. */
const char *profile_thread_filter(const struct profile *profile);

/* Whether other profilers' samples must be weighed by their time, since one of them stands for more
 * than another sample of the same view does. */
bool profile_has_mixed_intervals(const struct profile *profile);

/* The time that one sample stands for in the unit `samples`: the view's smallest interval,
 * whatever the state, or the mean weight if the recordings do not state one. At least 1. */
uint64_t profile_interval(const struct profile *profile, const struct view *view);
