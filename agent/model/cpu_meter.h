/* Turns one thread's timer signals into weighted samples. Signal-safe; no clock is read here. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum activity { ACTIVITY_JAVA, ACTIVITY_NATIVE, ACTIVITY_COUNT };

/* The same for all threads. Times are in nanoseconds. */
struct timing {
    _Atomic int64_t intervals[ACTIVITY_COUNT]; /* 0 for off. */
    _Atomic int64_t period;                    /* The shorter of them. */
    int64_t tick;                              /* The kernel's; POSIX timers fire only on it. */
};

struct cpu_meter {
    _Atomic int64_t accounted;   /* The thread's CPU clock, as far as samples stand for it. */
    int64_t kernel_ticks;        /* Its time in the kernel, at the last tick. */
    int64_t step;                /* The usual time between signals. */
    int64_t due[ACTIVITY_COUNT]; /* Until the next sample, where not every signal takes one. */
    _Atomic unsigned signals;    /* From the POSIX timer alone. */
    bool with_perf, is_ahead;
    struct audit {
        int64_t cpu, ticks; /* Its exact clock, and the one that goes by ticks. */
        bool was_short;     /* Of ticks, in the stretch before. */
        bool is_uneven;     /* Ticks keep missing it. */
    } audited;
    struct thinning {
        int64_t cost;    /* Of a walk: a moving average. */
        int64_t prepaid; /* Time to come that the last sample already stands for. */
        int64_t excess;  /* How many more samples were left out than taken, of late. */
    } thinning[ACTIVITY_COUNT];
};

/* Returns the CPU time after which the POSIX timer should first expire. That is random, so that a
 * thread which lives for less than an interval is still sampled with the right odds. */
int64_t cpu_meter_start(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                        uint64_t random);

/* Any thread. Whether the thread has run long enough for perf, which cannot start at random and
 * so would miss short ones. */
bool cpu_meter_deserves_perf(const struct cpu_meter *meter);

/* For the first signal after perf was added. Returns the CPU time that it stands for. */
int64_t cpu_meter_add_perf(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                           int64_t kernel_ticks);

/* The CPU time that a signal stands for: from a POSIX timer alone, from perf, and from the POSIX
 * timer beside perf, which makes up for the time in the kernel that perf does not see. */
int64_t cpu_meter_timer(struct cpu_meter *meter, int64_t cpu);
int64_t cpu_meter_perf(struct cpu_meter *meter);
int64_t cpu_meter_kernel_time(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                              int64_t kernel_ticks);

/* After cpu_meter_timer: whether it is time to check that ticks find the thread as often as they
 * should. */
bool cpu_meter_wants_audit(const struct cpu_meter *meter, const struct timing *timing);

/* Judges by the stretch since the last audit whether the time until the next is uneven. */
void cpu_meter_audit(struct cpu_meter *meter, int64_t ticks);

/* Adds that time to an activity. Returns the weight of the sample that is now due, or 0. */
int64_t cpu_meter_charge(struct cpu_meter *meter, const struct timing *timing,
                         enum activity activity, int64_t time);

/* Keeps walks to a fifth of the thread's time, by making samples fewer and heavier. Takes the
 * weight of a sample that is due. Returns the weight to give it, or 0 to leave it out. */
int64_t cpu_meter_throttle(struct cpu_meter *meter, enum activity activity, int64_t weight);

/* After the walk for a sample of that weight. Returns whether most have long been left out. */
bool cpu_meter_note_walk(struct cpu_meter *meter, enum activity activity, int64_t weight,
                         int64_t cost);

/* Any thread. Takes the CPU time that no signal has accounted for, if it is more than `slack`. */
int64_t cpu_meter_take_unsampled(struct cpu_meter *meter, int64_t cpu, int64_t slack);
