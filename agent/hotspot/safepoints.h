/* How long the JVM's threads take to reach a safepoint. Any thread, never a signal handler. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Totals since the JVM started. Both are 0 without PerfData. */
struct safepoints {
    int64_t count, sync_nanos;
};

struct safepoints safepoints_read(void);

/* Whether there is reason to expect that a safepoint, with a walk of every stack, would be short.
 * The safepoints after `since` count as evidence. */
bool safepoints_are_quick(struct safepoints since);
