/* When the next compilation may start, so that the application loses less than a tenth of its
 * throughput in any second. Times are in nanoseconds. Any thread. */
#pragma once
#include "agent/recompile/spare_cpu.h"
#include <stdbool.h>
#include <stddef.h>

enum { PACE_HISTORY = 128 }; /* More compilations than are started in a second. */

/* The latest compilations. It starts as all zeros. */
struct pace {
    struct {
        int64_t start, end;
    } history[PACE_HISTORY];
    unsigned count;
};

/* The CPU time that compiling takes for code of that size, as a rather high guess. */
int64_t pace_estimate(size_t code_bytes, bool is_c2);

/* Whether a compilation of that cost is allowed at all under that load. */
bool pace_allows(struct cpu_load load, int64_t cost);

/* Notes a compilation that has ended. */
void pace_note(struct pace *pace, int64_t start, int64_t end);

/* Whether a compilation of that cost may start at `time`, given those of the last second. */
bool pace_allows_now(const struct pace *pace, struct cpu_load load, int64_t time, int64_t cost);
