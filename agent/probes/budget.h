/* Limits the cost of recording one source of events to a twentieth of one thread's CPU time, by
 * threshold sampling: an event that weighs less than a threshold is recorded at random, with its
 * weight multiplied to match. The threshold depends only on past events, so each call site's
 * expected total is its true total, however costly its stack is to walk.
 *
 * Nothing here reads a clock or takes a lock. Times are in nanoseconds. */
#pragma once
#include <stdint.h>

struct budget {
    int64_t unit; /* The smallest weight that an event can have. */
    int64_t cost; /* The time that recording an event takes, as a moving average. */
    double level; /* Above 0 the thread has overspent, and the threshold is unit * 2^level. */
};

/* Returns a budget with the most credit it can have, so that a first burst is recorded whole. */
struct budget budget_new(int64_t unit);

/* Adds credit for `cpu` of the thread's CPU time and `elapsed` of wall-clock time. */
void budget_earn(struct budget *budget, int64_t cpu, int64_t elapsed);

/* Charges the time that recording one event has taken. */
void budget_spend(struct budget *budget, int64_t cost);

/* Returns the number of similar events that this event is to represent, or 0 to leave it out.
 * `draw` is a random number in [0, 1). */
int64_t budget_factor(const struct budget *budget, int64_t weight, double draw);
