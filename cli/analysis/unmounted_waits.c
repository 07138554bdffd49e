#include "cli/analysis/unmounted_waits.h"

#include "cli/profile/unmounted.h"
#include <stdlib.h>

struct site_sums {
    double weight, lasting, in_turnover;
};

/* NULL unless the row is a wait whose stack leaves its purpose open. */
static const struct unmounted_stack *open_stack(const struct analysis *analysis, size_t row) {
    struct row_key key = profile_rows(analysis->profile, NULL)[row].key;
    return analysis->rows[row].purpose != PURPOSE_IDLE && key.activity == ACTIVITY_WAITING &&
                   key.state != STATE_WAITING_FOR_CARRIER &&
                   unmounted_is(analysis->profile, key.thread)
               ? unmounted_find_stack(analysis->profile, key.stack)
               : NULL;
}

/* A thread for each connection also reads while it waits for the next request. */
static void decide(struct row_facts *facts, struct site_sums sums) {
    bool is_unclear = facts->purpose == PURPOSE_UNCLEAR;
    if (is_unclear && sums.lasting > sums.weight / 2) {
        facts->purpose = PURPOSE_IDLE;
    } else if (sums.in_turnover > sums.weight / 2 &&
               !(is_unclear && facts->wait == WAIT_SOCKET_READ)) {
        facts->purpose = PURPOSE_WORK;
        facts->flags |= ROLE_RUNS_REQUEST;
    }
}

bool unmounted_waits_decide_purpose(struct analysis *analysis) {
    size_t count;
    const struct row *rows = profile_rows(analysis->profile, &count);
    struct site_sums *sites = calloc(analysis->sites.keys.count + 1, sizeof *sites);
    if (!sites)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct unmounted_stack *stack = open_stack(analysis, i);
        if (!stack || !stack->weight)
            continue;
        struct site_sums *sums = &sites[analysis->rows[i].site];
        double weight = (double)rows[i].amount.weight;
        sums->weight += weight;
        sums->lasting += weight * (double)stack->lasting / (double)stack->weight;
        sums->in_turnover += unmounted_has_turnover(stack) ? weight : 0;
    }
    for (size_t i = 0; i < count; i++)
        if (open_stack(analysis, i))
            decide(&analysis->rows[i], sites[analysis->rows[i].site]);
    free(sites);
    return true;
}
