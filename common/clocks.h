/* The kernel's clocks, in nanoseconds. */
#pragma once
#include "common/units.h"
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* How Linux numbers the CPU clocks of a thread. The first two advance by whole ticks. */
enum cpu_clock { CPU_TICKS_ALL, CPU_TICKS_USER, CPU_EXACT };

/* A tid of 0 is the calling thread. */
static inline clockid_t clocks_of_thread(pid_t tid, enum cpu_clock kind) {
    enum { PER_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | PER_THREAD | kind);
}

/* Signal-safe. Returns -1 for the CPU clock of a thread that has ended. */
static inline int64_t clocks_read(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) ? -1 : time.tv_sec * SECOND + time.tv_nsec;
}

/* The time between the kernel's ticks. In a sandbox, this can spin for up to 200 ms. */
int64_t clocks_find_tick(void);
