#include "agent/probes/budget.h"

#include "agent/base/clock.h"
#include <math.h>

/* A thread that does little but wait earns by the clock too, or its rare events would be thinned.
 * That share is small, since hundreds of such threads can spend it while they hold one lock. */
enum { CPU_PER_COST = 20, ELAPSED_PER_COST = 2000 };
enum { COSTS_AVERAGED = 8, LEAST_LEVEL = -10, MOST_LEVEL = 24 };

/* The debt that doubles the threshold. If a single event could do much more than that, the next
 * ones would have so small a chance that their totals would be right only in theory. */
static double debt_per_level(const struct budget *budget) {
    return (double)max_i64(MILLISECOND, budget->cost * COSTS_AVERAGED);
}

struct budget budget_new(int64_t unit) {
    return (struct budget){.unit = unit, .level = LEAST_LEVEL};
}

void budget_earn(struct budget *budget, int64_t cpu, int64_t elapsed) {
    double earned = (double)cpu / CPU_PER_COST + (double)elapsed / ELAPSED_PER_COST;
    budget->level = fmax(budget->level - earned / debt_per_level(budget), LEAST_LEVEL);
}

void budget_spend(struct budget *budget, int64_t cost) {
    budget->cost += (cost - budget->cost) / COSTS_AVERAGED;
    budget->level = fmin(budget->level + (double)cost / debt_per_level(budget), MOST_LEVEL);
}

/* A whole number, so that a count of events adds up as their weights do. */
int64_t budget_factor(const struct budget *budget, int64_t weight, double draw) {
    if (budget->level <= 0)
        return 1;
    double threshold = (double)budget->unit * exp2(budget->level);
    double factor = fmax(round(threshold / (double)max_i64(weight, 1)), 1);
    return draw * factor < 1 ? (int64_t)factor : 0;
}
