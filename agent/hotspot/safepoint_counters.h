/* HotSpot's running totals of its safepoints (services/runtimeService.cpp). The VM thread adds to
 * `count` and `between` as a safepoint begins, to `reaching` once all threads have stopped, and to
 * `stopped` at the end. The times are those of -Xlog:safepoint, in nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct safepoint_totals {
    int64_t count;
    int64_t reaching; /* Spent waiting for threads to stop. */
    int64_t stopped;
    int64_t between; /* From the end of each safepoint to the beginning of the next. */
};

/* Never in a signal handler. Returns whether this JVM keeps the totals. */
bool safepoint_counters_load(void);

/* Any thread, once safepoint_counters_load has succeeded. */
struct safepoint_totals safepoint_counters_read(void);

/* Whether `stopped` includes `reaching`, as it does up to JDK 12. */
bool safepoint_counters_overlap(void);

/* Whether a thread that has reached the safepoint can still have the state of one that has not. Up
 * to JDK 12 it keeps that while it sleeps on the Safepoint_lock. */
bool safepoint_counters_arrivals_look_late(void);

/* Any thread. Notes that the JVM had these totals at `time`, outside a safepoint. Totals that are
 * older than those noted before are ignored. */
void safepoint_counters_expect_next(struct safepoint_totals totals, int64_t time);

/* Makes the next two return 0, until the next safepoint_counters_expect_next. */
void safepoint_counters_forget(void);

/* Signal-safe. The number of the safepoint that has been waiting for threads for a millisecond or
 * more, or 0. The second also gives 0 unless this JavaThread is one of them. */
uint32_t safepoint_counters_pending(int64_t time);
uint32_t safepoint_counters_awaits(uintptr_t thread, int64_t time);

/* Signal-safe. Whether a safepoint would have to wait for the JavaThread in its present state. */
bool safepoint_counters_would_await(uintptr_t thread);
