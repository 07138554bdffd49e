/* Keeps the cost of one source of events to a twentieth of one thread's CPU time, by threshold
 * sampling: an event that weighs less than a threshold is recorded by chance, with its weight
 * multiplied to match. The threshold depends only on earlier events, so each site's expected total
 * is its true one, whatever its stack costs. No clock is read here. Times are in nanoseconds. */
#pragma once
#include <stdint.h>

struct budget {
    int64_t unit; /* The least weight of an event. */
    int64_t cost; /* Of an event: a moving average. */
    double level; /* Above 0 the thread has overspent, and the threshold is unit * 2^level. */
};

/* One with full savings, from which a burst of events is recorded whole. */
struct budget budget_new(int64_t unit);

/* The thread has used that much CPU time, while that much time has passed. */
void budget_earn(struct budget *budget, int64_t cpu, int64_t elapsed);

/* Recording an event has taken that long. */
void budget_spend(struct budget *budget, int64_t cost);

/* How many like events this one is to stand for, or 0 to leave it out. `draw` is a random number
 * from 0 up to 1. */
int64_t budget_factor(const struct budget *budget, int64_t weight, double draw);
