/* The selected samples, summed. The readers fill it in, and every output format is made from
 * it. Its memory grows with the distinct stacks and threads, not with the number of samples. */
#pragma once
#include "cli/base/saturating.h"
#include "cli/profile/frames.h"
#include "cli/profile/jvm_list.h"
#include "cli/profile/library_names.h"
#include "cli/profile/pause_sums.h"
#include "common/map.h"

/* A sum of samples. Each field saturates instead of wrapping. */
struct amount {
    uint64_t weight; /* In the view's unit. 0 if the recording gives no weight. */
    /* In the unit `samples`, the amount is counted + uncounted / interval. */
    uint64_t counted;   /* The number of events, and of other profilers' samples. */
    uint64_t uncounted; /* The weight of the rest: the agent's samples of time, and pprof's. */
};

/* Samples that agree in all these fields are summed in one row. */
struct row_key {
    uint32_t stack, thread;
    uint32_t vm_tag;  /* A name number. Or a live object's age, or a class's initialiser. */
    uint32_t tag;     /* A name number; 0 for none. */
    uint32_t ids;     /* A name number for "TRACE-SPAN", with keeps_ids; otherwise 0. */
    uint32_t mounted; /* The virtual thread that `thread` carries, plus one; or 0. */
    uint32_t io;      /* What a blocked thread waited for; see io_waits.h. */
    uint32_t lock;    /* A name number (see locks.h); 0 for none. */
    uint16_t state;   /* Below STATE_COUNT. */
    uint16_t activity;
};

struct row {
    struct row_key key;
    struct amount amount;
    uint64_t end; /* Of its latest sample, in nanoseconds since 1970; 0 if unknown. */
};

struct thread {
    uint32_t jvm, name;
    uint64_t id; /* The tid or, of a virtual thread, its id in Java. 0 if unknown. */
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
    double variance; /* The variance of the weight that sampling alone causes. */
};

/* What a profile can keep in addition to its samples. */
enum { KEEP_SCOPES = 1 << 0, KEEP_COUNTERS = 1 << 1, KEEP_CALLS = 1 << 2, KEEP_LATENCY = 1 << 8 };

/* Set the first group of fields, and leave the rest zero. Names, threads and JVMs are identified by
 * numbers that count from 0; name 0 is the empty text. Running out of memory is remembered and not
 * returned: check profile_failed before using a number as an index. */
struct profile {
    struct selection selection;
    struct detail detail;
    bool keeps_mounted;       /* Rows tell virtual threads apart, which takes memory for each. */
    bool lists_virtual;       /* The same, but within a limit: see virtual_threads_list. */
    bool keeps_ids;           /* Rows tell spans apart, which takes memory for each. */
    unsigned keeps;           /* KEEP_ bits. */
    bool is_reversed;         /* Rows have their stacks from leaf to root. */
    bool needs_times;         /* A file must give the time of each sample. */
    bool follows_another;     /* It will be added to the profile of the time before it. */
    enum side side;           /* The side that the next file belongs to. */
    FILE *timeline;           /* A file that gets a timeline_sample for each sample; or NULL. */
    struct debug_info *debug; /* Gives native frames their lines; or NULL. */

    struct amount total;
    struct activity_sum parts[SIDE_COUNT][ACTIVITY_COUNT];
    uint64_t own_events;      /* The number of samples in total.uncounted. */
    uint64_t foreign_samples; /* Other profilers' samples of time. */
    uint64_t untimed;         /* The foreign samples that have no weight. */
    unsigned activities_on;   /* Of the views of events whose option the agent ever had on. */
    unsigned activities_seen; /* All that were read, selected or not. */
    unsigned activities_kept;
    unsigned activities_foreign;      /* Those of the kept that foreign_samples counts. */
    unsigned activities_undersampled; /* Those of the JDK's sampler, which skips threads. */
    uint64_t lost;                    /* Samples that another profiler says it has lost. */
    uint32_t other_event; /* A name number: what async-profiler sampled, if that is not time. */
    /* The time that the selected JVMs' chunks span, ignoring --from and --to. */
    struct range extent;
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
        uint64_t files; /* The number of files opened so far. */
        struct map chunks;
        struct buffer extents;
    } overlap;
    struct map latest_waits; /* Each thread's latest wait for a lock. See lock_waits.h. */
    struct map lock_names;   /* For this and the next, see locks.h. */
    struct keyed_table deadlocked;
    struct {
        uint32_t globs; /* A name number: the first value of the agent's `thread` option. */
        bool is_known, varies;
    } thread_filter;
    uint64_t slow_threshold, counters_period; /* The largest; 0 if never on. */
    struct {
        uint64_t count, nanos, longest;
    } paused;
    struct pause_sums pause_sums;
    /* See timeline_events.h. All but scopes are kept only with a timeline. */
    struct buffer scopes, pauses, points, counted_times;
    struct map latest_scopes;  /* From an owner's key to the number of its last scope, plus one. */
    struct map listed_virtual; /* See virtual_threads_list. */
    struct keyed_table unmounted_stacks; /* See unmounted.h. */
    struct map unmounted_index;          /* From a stack to its number there, plus one. */
    bool has_too_many_events;
    struct {
        struct keyed_table methods; /* See calls.h. */
        struct map cpu;             /* CPU time by stack. */
        uint32_t pattern; /* A name number: the last value of `calls` that was not empty. */
        bool varies, failed;
    } calls;
    struct {
        struct keyed_table methods, levels; /* See latency.h. */
        uint32_t pattern; /* A name number: the last value of `latency` that was not empty. */
        bool failed;
    } latency;
    struct {
        struct map times; /* The time of each JVM's latest snapshot. See live_snapshot.h. */
        struct buffer held;
    } live_snapshot;
    struct {
        struct map numbers;   /* From a description of a JVM to its number, plus one. */
        struct map namesakes; /* From a name and pid to the number of JVMs that have them. */
    } jvm_index;
    /* About the samples from pprof and collapsed stacks. The first three are sets of activities. */
    struct {
        unsigned activities;
        unsigned unweighed;   /* A file counts them, and gives no time or bytes. */
        unsigned uncounted;   /* The other way round. Their counts are estimates. */
        bool has_bare_counts; /* A file does not say what its counts measure. */
        bool counts_objects;  /* A file counts objects, and not samples of them. */
    } imported;
    struct keyed_table io_waits;
    /* See cpu_load.h: the sums of each JVM and, with a timeline, the readings. */
    struct buffer cpu_loads, cpu_readings;
    struct keyed_table unread; /* The types of events that the tool does not read. See unread.h. */
    bool has_unreadable_file;  /* A file has no samples of a kind that the tool reads. */
    bool expects_one_jvm;      /* Reading stops at a second one; see profile_must_restart. */
    struct library_names library_names;
    struct intern names, stacks;
    struct keyed_table methods, frames, threads, virtual_groups, jvms, rows, health, series;
    struct buffer stack_filter_cache; /* For each stack, the result of sample_select. */
    struct buffer warnings;           /* Lines about the files that were read. */
    struct buffer scratch;            /* Empty between calls. */
};

bool profile_failed(const struct profile *profile);

/* Whether its names were made for one JVM, and another has turned up. */
static inline bool profile_must_restart(const struct profile *profile) {
    return profile->expects_one_jvm && profile->jvms.keys.count > 1;
}

/* Does not free `timeline` or `debug`, which belong to the caller. */
void profile_free(struct profile *profile);

/* Filling in a profile. Texts go through name_clean, and NULL counts as empty. */

uint32_t profile_add_name(struct profile *profile, const char *text);
uint32_t profile_add_thread(struct profile *profile, struct thread thread);

void profile_add_health(struct profile *profile, struct health health);

/* `nanos` is 0 if the interval was off. */
void profile_add_interval(struct profile *profile, enum interval interval, uint64_t nanos);

/* `globs` is empty if all threads were sampled. */
void profile_add_thread_filter(struct profile *profile, const char *globs);

/* Empties the scratch buffer, and returns what it held as a clean name. */
const char *profile_take_scratch(struct profile *profile);

void amount_add(struct amount *sum, struct amount more);

/* Reading a profile. Pointers are valid until the profile changes. */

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

/* The value of the agent's `thread` option; NULL if no recording left threads out. */
const char *profile_thread_filter(const struct profile *profile);

/* Whether other profilers' samples must be weighed by time instead of counted, because samples of
 * one view have different intervals. */
bool profile_has_mixed_intervals(const struct profile *profile);

/* The time that one sample stands for in the unit `samples`: the view's smallest interval,
 * whatever the state, or the mean weight if the recordings do not state one. At least 1. */
uint64_t profile_interval(const struct profile *profile, const struct view *view);

/* Whether the recordings have the time that threads spent parked, sleeping or on monitors. */
static inline bool profile_has_waits(const struct profile *profile) {
    return profile->intervals[INTERVAL_WAIT].smallest ||
           profile->activities_seen & (WITH(WAITING) | WITH(IDLE));
}
