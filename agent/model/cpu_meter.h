/* Turns one thread's timer signals into weighted samples. Signal-safe; no clock is read here.
 * Unless a function says otherwise, it is for that thread's signal handler. Times are in
 * nanoseconds, and `cpu` is always the thread's CPU clock. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum activity { ACTIVITY_JAVA, ACTIVITY_NATIVE, ACTIVITY_COUNT };

/* Shared by all threads. */
struct timing {
    _Atomic int64_t intervals[ACTIVITY_COUNT]; /* 0 for off. */
    _Atomic int64_t period;                    /* Of the timers: the shorter interval that is on. */
    int64_t tick;      /* The kernel's tick; POSIX timers fire only on one. */
    atomic_int signal; /* That the timers send; 0 if none is free. */
};

struct cpu_meter {
    _Atomic int64_t accounted; /* The CPU clock up to which signals have accounted. */
    int64_t kernel_ticks;      /* Its system time, in whole ticks, at the last tick. */
    int64_t step;              /* The usual time between signals. */
    int64_t advance; /* Time charged ahead, for the end of the thread that no signal will follow. */
    int64_t due[ACTIVITY_COUNT]; /* CPU time to the next sample, for intervals above a step. */
    _Atomic unsigned signals;    /* Counts the calls of cpu_meter_timer. */
    bool with_perf, perf_is_ahead;
    struct throttle {
        int64_t cost;    /* A moving average of a walk's duration. */
        int64_t covered; /* Future CPU time that the last sample already stands for. */
        int64_t excess;  /* Samples left out less samples taken, never below 0. */
    } throttle[ACTIVITY_COUNT];
};

/* Any thread, while no timer is armed. Resets the meter, and returns the CPU time after which the
 * POSIX timer should first expire. That time is random, so that a thread which lives for less than
 * an interval is still sampled with the right odds. */
int64_t cpu_meter_start(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                        uint64_t random);

/* Any thread. Whether the thread has run long enough to get a perf event. perf's first signal
 * cannot be made to come at random, so it would miss short-lived threads. */
bool cpu_meter_is_ready_for_perf(const struct cpu_meter *meter);

/* Any thread. A step for perf that is a little longer or shorter than the period, and never equal
 * to it. A fixed step would keep finding a loop of the same period in the same code. */
int64_t cpu_meter_vary_step(int64_t period, uint64_t random);

/* For the first signal after perf was added, or got another period, `step`. Returns the CPU time
 * that the signal stands for. */
int64_t cpu_meter_add_perf(struct cpu_meter *meter, int64_t step, int64_t cpu,
                           int64_t kernel_ticks);

/* These return the CPU time that a signal stands for. The first is for the POSIX timer of a thread
 * without perf, and the second for perf. The third is for the POSIX timer of a thread with perf,
 * where it makes up for the time in the kernel that perf does not see. */
int64_t cpu_meter_timer(struct cpu_meter *meter, int64_t cpu);
int64_t cpu_meter_perf(struct cpu_meter *meter);
int64_t cpu_meter_kernel_time(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                              int64_t kernel_ticks);

/* Adds a signal's CPU time to an activity. Returns the weight of the sample that is now due, or 0.
 */
int64_t cpu_meter_charge(struct cpu_meter *meter, const struct timing *timing,
                         enum activity activity, int64_t time);

/* Keeps walks to a fifth of the thread's time, by making samples fewer and heavier. Takes the
 * weight of a sample that is due. Returns the weight to give it, or 0 to leave it out. */
int64_t cpu_meter_throttle(struct cpu_meter *meter, enum activity activity, int64_t weight);

/* After the walk for a sample of that weight, which took `cost`. Returns whether most samples have
 * been left out for long enough that the user should be warned. */
bool cpu_meter_note_walk(struct cpu_meter *meter, enum activity activity, int64_t weight,
                         int64_t cost);

/* Any thread. Takes the CPU time that no signal has accounted for, if it is more than `slack`. */
int64_t cpu_meter_take_unsampled(struct cpu_meter *meter, int64_t cpu, int64_t slack);
