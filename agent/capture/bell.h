/* Wakes one of the agent's threads. All zeros is a bell that has not rung. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

struct bell {
    atomic_int rung;
};

/* Signal-safe, but may change errno. */
void bell_ring(struct bell *bell);

/* One thread only. Returns when the bell has rung since the last wait, or at the deadline on
 * CLOCK_MONOTONIC. */
void bell_wait(struct bell *bell, int64_t deadline);
