/* Reads the time for which a thread has waited for a CPU, its run delay, and divides that into
 * waits after a wake-up and waits after a preemption. The kernel gives only the sum, but also
 * counts both kinds of context switch. Never in a signal handler. */
#pragma once
#include "agent/base/proc_task.h"

enum switch_kind { SWITCH_VOLUNTARY, SWITCH_INVOLUNTARY, SWITCH_UNKNOWN };

struct run_delay {
    int64_t runs;  /* How often the thread had been given a CPU, as last read. */
    int64_t total; /* As far as it has been handed out. */
    /* The switches whose waits are in `total`, and all switches as last read; -1 if unknown. */
    struct context_switches ended, begun;
    struct mean_wait {
        int64_t delay, count; /* Sums, in which older waits fade. */
    } after_wakeup, after_preemption;
};

struct delay_parts {
    int64_t after_wakeup, after_preemption;
};

/* Delay before this call does not count. `will_divide` says that run_delay_divide will be used.
 * Here and below, `ongoing` is the switch by which the thread has left the CPU, or SWITCH_UNKNOWN
 * if it is running. */
void run_delay_start(struct run_delay *delay, pid_t tid, bool will_divide,
                     enum switch_kind ongoing);

/* Returns the growth since the last call. A wait counts when it has ended. */
int64_t run_delay_take(struct run_delay *delay, pid_t tid);

/* As run_delay_take, but in parts. Unless `takes_all`, a small growth is left for a later call. */
struct delay_parts run_delay_divide(struct run_delay *delay, pid_t tid, enum switch_kind ongoing,
                                    bool takes_all);

/* For a thread that is off the CPU: how it left, if all its switches since the last reading were of
 * one kind. */
enum switch_kind run_delay_last_switch(struct run_delay *delay, pid_t tid);

/* Hands out a part of a wait that is still going on, which later calls then leave out. */
static inline void run_delay_anticipate(struct run_delay *delay, int64_t duration) {
    delay->total += duration;
}
