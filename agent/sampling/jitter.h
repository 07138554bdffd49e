/* Keeps the scheduler from switching threads only at the kernel's ticks.
 *
 * On a busy CPU, Linux notices that a time slice is over at the next tick. So a thread gets the CPU
 * at one tick, and if it blocks or is preempted before the next, no tick ever finds it in that
 * code. But Linux also checks the slice whenever a thread wakes on that CPU. A jitter thread does
 * nothing but wake at random moments, after which ticks fall evenly on the application's code. It
 * sends no signal, and so interrupts no system call.
 *
 * For one thread at a time, which has the private descriptor table. */
#pragma once
#include "agent/base/wakeup.h"
#include "agent/sampling/timers.h"
#include <pthread.h>

enum { JITTER_MOST_THREADS = 16 };

/* To begin with, all zeros but for `timers`. */
struct jitter {
    const struct timers *timers;
    unsigned count; /* The threads that have been started. */
    struct jitter_thread {
        const struct timers *timers;
        pthread_t thread;
        struct wakeup wakeup;
        _Atomic enum { JITTER_IDLE, JITTER_ACTIVE, JITTER_ENDING } state;
        int cpu; /* The one that it was last asked to run on. */
    } threads[JITTER_MOST_THREADS];
};

/* Has one thread wake on each of these CPUs, and the others sleep. Where a seccomp filter does not
 * let the agent choose a CPU, the kernel places the threads. */
void jitter_set(struct jitter *jitter, const int *cpus, unsigned count);

/* Returns once all threads have ended. */
void jitter_stop(struct jitter *jitter);
