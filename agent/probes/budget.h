/* Limits the cost of recording one source of events to a twentieth of one thread's CPU time, by
 * threshold sampling: an event that weighs less than a threshold is recorded at random, with its
 * weight multiplied to match. The threshold depends only on past events, so each call site's
 * expected total is its true total, however costly its stack is to walk.
 *
 * The sampling is stratified: consecutive events whose chances add up to 1 are a stratum, and
 * exactly one of them is recorded. A run of events from one site then has a random error only at
 * its two ends.
 *
 * Nothing here reads a clock or takes a lock. Times are in nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct budget {
    int64_t unit; /* The smallest weight that an event can have. */
    int64_t cost; /* The time that recording an event takes, as a moving average. */
    double level; /* Above 0 the thread has overspent, and the threshold is unit * 2^level. */

    /* In the current stratum: the sum of the chances so far, and the sum at which to record. */
    double position, pick;
    /* The picked event's cost is charged when its stratum ends. If it raised the threshold sooner,
     * the chances of the stratum's other events would depend on the pick. */
    int64_t deferred;
    bool defers_next;
};

/* Returns a budget with the most credit it can have, so that a first burst is recorded whole. */
struct budget budget_new(int64_t unit);

/* Adds credit for `cpu` of the thread's CPU time and `elapsed` of wall-clock time. */
void budget_earn(struct budget *budget, int64_t cpu, int64_t elapsed);

/* Charges the time that recording one event has taken. */
void budget_spend(struct budget *budget, int64_t cost);

/* Charges what was deferred. For a thread that ends. */
void budget_settle(struct budget *budget);

/* Returns the number of similar events that this event is to represent, or 0 to leave it out.
 * `draw` is a random number in [0, 1). */
int64_t budget_factor(struct budget *budget, int64_t weight, double draw);
