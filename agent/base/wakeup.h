/* Wakes one of the agent's threads. All zeros is a wakeup that has not rung. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

struct wakeup {
    atomic_int rung;
};

/* Signal-safe, but may change errno. */
void wakeup_signal(struct wakeup *wakeup);

/* One thread only. Returns when the wakeup has rung since the last wait, or at the deadline on
 * CLOCK_MONOTONIC. */
void wakeup_wait(struct wakeup *wakeup, int64_t deadline);
