#include "agent/probes/budget.h"

#include "agent/base/clock.h"
#include <math.h>

/* The budget grows by 1/CPU_PER_COST of the thread's CPU time, plus 1/ELAPSED_PER_COST of the
 * elapsed time. Without the second part, the rare events of a thread that mostly waits would be
 * throttled. That part is small, since hundreds of such threads can spend it while they hold one
 * lock. */
enum { CPU_PER_COST = 20, ELAPSED_PER_COST = 2000 };
enum { COSTS_AVERAGED = 8, MIN_LEVEL = -10, MAX_LEVEL = 24 };

/* The overspent time that doubles the threshold. It is at least the cost of several events: if one
 * event could raise the threshold much further, the next ones would be kept so rarely that their
 * totals would be right only in theory. */
static double debt_per_level(const struct budget *budget) {
    return (double)max_i64(MILLISECOND, budget->cost * COSTS_AVERAGED);
}

struct budget budget_new(int64_t unit) {
    return (struct budget){.unit = unit, .level = MIN_LEVEL, .position = 1};
}

void budget_earn(struct budget *budget, int64_t cpu, int64_t elapsed) {
    double earned = (double)cpu / CPU_PER_COST + (double)elapsed / ELAPSED_PER_COST;
    budget->level = fmax(budget->level - earned / debt_per_level(budget), MIN_LEVEL);
}

static void charge(struct budget *budget, int64_t cost) {
    budget->cost += (cost - budget->cost) / COSTS_AVERAGED;
    budget->level = fmin(budget->level + (double)cost / debt_per_level(budget), MAX_LEVEL);
}

void budget_spend(struct budget *budget, int64_t cost) {
    if (budget->defers_next)
        budget->deferred = cost;
    else
        charge(budget, cost);
    budget->defers_next = false;
}

void budget_settle(struct budget *budget) {
    if (budget->deferred)
        charge(budget, budget->deferred);
    budget->deferred = 0;
}

/* The factor is a whole number, so that it scales a count of events as exactly as their weight. */
int64_t budget_factor(struct budget *budget, int64_t weight, double draw) {
    budget->defers_next = false;
    if (budget->level <= 0)
        return 1;
    double threshold = (double)budget->unit * exp2(budget->level);
    double factor = round(threshold / (double)max_i64(weight, 1));
    if (factor <= 1)
        return 1;
    double from = budget->position;
    budget->position += 1 / factor;
    int picks = budget->defers_next = from <= budget->pick && budget->pick < budget->position;
    if (budget->position >= 1) { /* The rest of this event's chance lies in the next stratum. */
        budget_settle(budget);
        budget->position -= 1;
        budget->pick = draw;
        picks += budget->defers_next = draw < budget->position;
    }
    return picks * (int64_t)factor;
}
