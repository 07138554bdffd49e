/* Watches for threads whose POSIX timer could give wrong shares, because they run in step with the
 * kernel's ticks. On a busy machine most do, and on any, a thread with long runs may. Such a thread
 * gets a perf event. Where it cannot, jitter threads are started if the machine is busy, and if
 * ticks still miss it, its samples are marked as uneven.
 *
 * For the poller thread, or its owner while that thread is not running. */
#pragma once
#include "agent/sampling/blocked.h"
#include "agent/sampling/jitter.h"
#include "agent/sampling/tick_evidence.h"
#include <sched.h>

struct tick_monitor {
    struct timers *timers;
    struct capture *capture;
    struct monitored_thread *threads; /* With the indexes of the thread table. */
    size_t capacity;
    struct tick_evidence pool; /* Of the threads without perf that ran too little to judge alone. */
    int64_t last_check;
    int64_t contended_until;  /* Until then, it counts that some thread has waited for a CPU. */
    int64_t overloaded_until; /* Likewise, that those threads had much of the JVM's CPU time. */

    /* The CPU time of the threads without perf, and the wall time in which they used it; the time
     * for which they waited for each CPU. All of these fade. */
    int64_t cpu_without_perf, wall, waited[CPU_SETSIZE];
    bool has_jitter;
    struct jitter jitter;
};

/* The memory that tick_monitor_init takes for each entry of the thread table. */
size_t tick_monitor_bytes_per_thread(void);

/* After threads_start. Keeps the pointers. Returns false when out of memory. */
bool tick_monitor_init(struct tick_monitor *monitor, struct timers *timers,
                       struct capture *capture);

/* Ends the jitter threads too. Also works after a failed tick_monitor_init, or on all zeros. */
void tick_monitor_free(struct tick_monitor *monitor);

/* Checks each thread that has run since the last call, and acts on what it finds. `blocked` saves
 * reading the CPU clocks that a poll has read. */
void tick_monitor_check(struct tick_monitor *monitor, const struct blocked *blocked);

/* For a retired thread, before its entry in the thread table is used again. */
void tick_monitor_forget(struct tick_monitor *monitor, const struct thread *thread);
