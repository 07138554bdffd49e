/* Clocks, in nanoseconds. Signal-safe. */
#pragma once
#include "common/clocks.h"
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

static inline int64_t now(void) { return clocks_read(CLOCK_MONOTONIC); }

/* What to add to now() for the time since 1970. A preemption between the readings would shift it,
 * so they are repeated until they are close together. */
static inline int64_t now_epoch_offset(void) {
    enum { MOST_ATTEMPTS = 8 };
    for (int attempt = 1;; attempt++) {
        int64_t before = now(), epoch = clocks_read(CLOCK_REALTIME);
        if (now() - before < 20 * MICROSECOND || attempt == MOST_ATTEMPTS)
            return epoch - before;
    }
}

/* The thread's exact CPU time. Here and below, a tid of 0 is the calling thread. */
static inline int64_t now_cpu(pid_t tid) { return clocks_read(clocks_of_thread(tid, CPU_EXACT)); }

/* Grows by a tick whenever a tick finds the thread running. */
static inline int64_t now_ticks(pid_t tid) {
    return clocks_read(clocks_of_thread(tid, CPU_TICKS_ALL));
}

/* Grows by a tick whenever a tick finds the thread in the kernel. */
static inline int64_t now_kernel_ticks(pid_t tid) {
    int64_t all = now_ticks(tid);
    return all - clocks_read(clocks_of_thread(tid, CPU_TICKS_USER));
}

static inline struct timespec now_as_timespec(int64_t nanos) {
    return (struct timespec){nanos / SECOND, nanos % SECOND};
}

static inline int64_t min_i64(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t max_i64(int64_t a, int64_t b) { return a > b ? a : b; }

/* The shorter of two intervals, where 0 means "off". */
static inline int64_t shorter_interval(int64_t a, int64_t b) {
    return a && b ? min_i64(a, b) : max_i64(a, b);
}
