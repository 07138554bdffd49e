/* A thread that ends has used some CPU time since its last signal, or has had no signal at all. The
 * weights of first signals make up for that on average, but only if ticks find short threads as
 * often as they should. This keeps the sum of the differences, and says when chance no longer
 * explains it. No clock is read here; times are in nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* To begin with, all zeros. */
struct shortfall {
    int64_t time;    /* What the ended threads have used, less what was recorded for them. */
    double variance; /* Of `time`, if it were all chance. */
    bool is_proven;
};

/* Adds a thread that has ended `unsampled` after its last signal, and was charged `advance` for
 * that beforehand. `step` is the time between its signals. Returns how much of `unsampled` the
 * caller must record without a stack. */
int64_t shortfall_add(struct shortfall *shortfall, int64_t unsampled, int64_t advance,
                      int64_t step);
