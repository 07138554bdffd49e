/* Waits for the grace periods that perf_memory.h needs, in a running JVM. It polls the JVM's
 * threads from outside, so it stops none of them and makes no call into the JVM. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Whether enough is known of this JVM. If not, grace_period_await must not be called. */
bool grace_period_is_available(void);

/* Waits until each thread that is adding a PerfData entry now has finished, and returns false if
 * the monotonic clock reaches the deadline first. `scratch` is a struct buffer, which the caller
 * keeps between calls and frees. */
bool grace_period_await(void *scratch, int64_t deadline);
