/* Wakes one of the agent's threads, through a futex. All zeros is a wakeup with no signal
 * pending. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

struct wakeup {
    atomic_int is_pending;
};

/* Signal-safe, but may change errno. */
void wakeup_signal(struct wakeup *wakeup);

/* For one thread only. Returns once wakeup_signal has been called since the last wait, or at the
 * deadline on CLOCK_MONOTONIC. */
void wakeup_wait(struct wakeup *wakeup, int64_t deadline);
