/* Uses up CPU time by the thread's own clock. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t nanos_on(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline int64_t cpu_nanos(void) { return nanos_on(CLOCK_THREAD_CPUTIME_ID); }

/* Repeats the next statement until the thread has used this much CPU time in all. */
#define BURN_UNTIL(nanos) for (int64_t goal = (nanos); cpu_nanos() < goal;)
