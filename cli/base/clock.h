/* Clocks, and sleeping in polling loops. */
#pragma once
#include "common/units.h"
#include <stdbool.h>
#include <time.h>

/* Nanoseconds since the machine started. */
static inline int64_t clock_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

/* Nanoseconds since 1970. */
static inline uint64_t clock_date(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (uint64_t)(time.tv_sec * SECOND + time.tv_nsec);
}

/* Sleeps between two polls of a wait that began at `since`. The sleep is a small part of the time
 * waited so far, so that a short wait ends promptly and a long one is cheap. Returns false, without
 * sleeping, once `limit` nanoseconds have passed. */
static inline bool clock_wait(int64_t since, int64_t limit) {
    int64_t waited = clock_now() - since, nap = 50 * MICROSECOND + waited / 16;
    if (waited >= limit)
        return false;
    nanosleep(&(struct timespec){.tv_nsec = nap < 50 * MILLISECOND ? nap : 50 * MILLISECOND}, NULL);
    return true;
}
