#include "agent/recompile/pace.h"

#include "agent/base/clock.h"
#include <math.h>

static const double MOST_LOSS = 0.08;

/* With this much of a CPU to spare, a compiler thread takes little from the application. */
static const double ENOUGH_SPARE = 0.8;

/* C2 takes 6 to 7 us a byte for the median method of H2, and 10 to 14 for the slowest tenth. */
enum { C1_NANOS_PER_BYTE = 1000, C2_NANOS_PER_BYTE = 10000 };

int64_t pace_estimate(size_t code_bytes, bool is_c2) {
    return (int64_t)code_bytes * (is_c2 ? C2_NANOS_PER_BYTE : C1_NANOS_PER_BYTE);
}

/* The part of the time for which a compiler thread may run. Beside N busy threads it takes at most
 * 1/(N+1) of their CPUs. Under a quota, all that it uses is taken from them. */
static double duty_cycle(struct cpu_load load) {
    double cpus = fmin(fmax(load.used, 1) + 1, load.quota);
    return load.spare >= ENOUGH_SPARE ? 1 : fmin(MOST_LOSS * cpus, 1);
}

bool pace_allows(struct cpu_load load, int64_t cost) {
    double duty = duty_cycle(load);
    return duty >= 1 || (double)cost <= duty * (double)SECOND;
}

void pace_note(struct pace *pace, int64_t start, int64_t end) {
    unsigned next = pace->count++ % PACE_HISTORY;
    pace->history[next].start = start;
    pace->history[next].end = end;
}

bool pace_allows_now(const struct pace *pace, struct cpu_load load, int64_t time, int64_t cost) {
    for (unsigned i = 0; i < PACE_HISTORY; i++)
        cost += max_i64(pace->history[i].end - max_i64(pace->history[i].start, time - SECOND), 0);
    return pace_allows(load, cost);
}
