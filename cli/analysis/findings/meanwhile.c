#include "cli/analysis/findings/meanwhile.h"

#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/timing.h"
#include <stdlib.h>

enum { CANDIDATES = 31, WAITERS = CANDIDATES };

/* How a row is tied to the waits. The closer, the likelier it is that of the holder. */
enum tie { TIE_NONE, TIE_POOL, TIE_CLASS, TIE_METHOD };

static enum tie tie_of(const struct context *context, const struct evidence *evidence,
                       uint32_t waiting, size_t row) {
    const struct method *methods = profile_methods(context->profile, NULL);
    const struct frame *frames = profile_frames(context->profile, NULL);
    struct row_key key = context->rows[row].key;
    enum tie tie = context->analysis->pool_of_thread[key.thread] == evidence->pool &&
                           !analysis_pools(context->analysis, NULL)[evidence->pool].is_unmounted
                       ? TIE_POOL
                       : TIE_NONE;
    struct stack_walk walk = profile_walk(context->profile, key.stack);
    for (uint32_t frame; tie < TIE_METHOD && stack_pop(&walk, &frame);)
        if (methods[frames[frame].method].holder == methods[waiting].holder)
            tie = frames[frame].method == waiting ? TIE_METHOD : TIE_CLASS;
    return tie;
}

static bool can_hold(const struct context *context, size_t row) {
    struct row_facts facts = context->analysis->rows[row];
    bool waits_too =
        facts.operation == OPERATION_POOL || facts.wait == WAIT_MONITOR || facts.wait == WAIT_LOCK;
    return !context->is_chosen[row] && row_site_method(context, row) != NO_METHOD &&
           (row_is_runnable(context, row) ||
            (row_is_blocked(context, row) && facts.purpose != PURPOSE_IDLE && !waits_too));
}

struct overlap {
    double threads;     /* In the candidate, on average over the waiters' time. */
    bool is_coincident; /* The waits come and go, and the candidate with them. */
};

static struct overlap measure(const struct bins *bins, size_t candidate) {
    const double *waiters = bins->threads + WAITERS * bins->count,
                 *other = bins->threads + candidate * bins->count;
    double waited = 0, both = 0, all = 0, during = 0;
    size_t bins_with_waits = 0;
    for (size_t bin = 0; bin < bins->count; bin++) {
        waited += waiters[bin];
        both += waiters[bin] * other[bin];
        all += other[bin];
        during += waiters[bin] >= 0.2 ? other[bin] : 0;
        bins_with_waits += waiters[bin] >= 0.2;
    }
    return (struct overlap){waited > 0 ? both / waited : 0,
                            bins_with_waits * 5 < bins->count * 3 && during >= 0.7 * all};
}

/* Returns the best candidate's index, or -1. Fills in the masks. */
static ptrdiff_t choose(struct context *context, const struct evidence *evidence, uint32_t waiting,
                        uint64_t *masks) {
    struct map tally = {0};
    struct ranked top[CANDIDATES];
    for (size_t row = 0; row < context->row_count; row++)
        if (can_hold(context, row))
            tally_add(context, &tally, row_site_method(context, row),
                      context->rows[row].amount.weight);
    size_t count = tally_take_top(&tally, top, CANDIDATES);
    double ties[CANDIDATES] = {0};
    for (size_t row = 0; row < context->row_count; row++) {
        masks[row] = (uint64_t)context->is_chosen[row] << WAITERS;
        for (size_t i = 0; i < count && can_hold(context, row); i++) {
            if (top[i].number != row_site_method(context, row))
                continue;
            masks[row] = UINT64_C(1) << i;
            ties[i] += (double)tie_of(context, evidence, waiting, row) *
                       (double)context->rows[row].amount.weight / (double)top[i].weight;
        }
    }
    struct bins bins = timing_bin(context, masks, WAITERS + 1);
    ptrdiff_t best = -1;
    double best_score = 0;
    for (size_t i = 0; i < count && bins.count; i++) {
        struct overlap overlap = measure(&bins, i);
        double score = overlap.threads * (ties[i] + 2 * overlap.is_coincident);
        if (overlap.threads >= 0.25 && score >= 0.2 && score > best_score) {
            best = (ptrdiff_t)i;
            best_score = score;
        }
    }
    free(bins.threads);
    return best;
}

void finding_say_meanwhile(struct context *context, const struct evidence *evidence,
                           struct finding *finding) {
    if (context->profile->jvms.keys.count != 1)
        return;
    uint64_t *masks = calloc(context->row_count + 1, sizeof *masks);
    context->is_out_of_memory |= !masks;
    ptrdiff_t best = masks ? choose(context, evidence, finding->method, masks) : -1;
    struct map sites = {0};
    for (size_t row = 0; best >= 0 && row < context->row_count; row++)
        if (masks[row] >> best & 1)
            tally_add(context, &sites, context->analysis->rows[row].site,
                      context->rows[row].amount.weight);
    struct ranked site;
    if (tally_take_top(&sites, &site, 1))
        finding_say(finding, " Meanwhile others were at %s.",
                    label_of_site(context->analysis, site.number).text);
    free(masks);
}
