/* The rules about allocations and live objects. */
#include "cli/analysis/findings/phrases.h"
#include "common/units.h"

static uint64_t view_total(const struct context *context, enum activity activity) {
    return context->profile->parts[SIDE_AFTER][activity].weight;
}

static uint32_t by_allocating_site(const struct context *context, size_t row) {
    return row_is(context, row, WITH(ALLOC)) ? row_site_method(context, row) : NO_GROUP;
}

/* At stake are the method's own CPU time, unless another finding has that, and its share of the
 * collector's. */
static bool judge_allocation(struct context *context, const struct evidence *evidence,
                             struct finding *finding) {
    uint64_t all = view_total(context, ACTIVITY_ALLOC);
    if (evidence->weight < all / 5 * 2)
        return false;
    finding->nanos = saturating_scale(context_collector_time(context), evidence->weight, all);
    uint64_t explained = 0;
    for (size_t i = 0; i < context->row_count; i++) {
        uint64_t *sum = context->is_explained[i] ? &explained : &finding->nanos;
        if (row_is_running(context, i) && row_site_method(context, i) == finding->method)
            *sum = saturating_add(*sum, context->rows[i].amount.weight);
    }
    finding_say(finding, "%s allocated %s a second, %s of %s; the largest part is at %s.",
                label_of_method(context->profile, finding->method).text,
                humanize_bytes(saturating_scale(evidence->weight, SECOND, context->recorded)).text,
                phrase_share(evidence->weight, all).text, phrase_whole(context, "all allocations"),
                label_of_site(context->analysis, evidence->site).text);
    return context_average(context, saturating_add(finding->nanos, explained)) >= 0.05;
}

const struct rule allocation_rule = {"allocation-rate",
                                     WITH(ALLOC),
                                     VIEW_ALLOC,
                                     .group = by_allocating_site,
                                     .least_rate = 100 * MEGABYTE,
                                     judge_allocation};

static uint32_t by_live_site(const struct context *context, size_t row) {
    return row_is(context, row, WITH(LIVE)) ? row_site_method(context, row) : NO_GROUP;
}

/* A leak costs no time until the heap is full. It is ranked as if it held up one thread. */
static bool judge_live(struct context *context, const struct evidence *evidence,
                       struct finding *finding) {
    uint64_t all = view_total(context, ACTIVITY_LIVE);
    finding->nanos = context->recorded;
    finding_say(finding,
                "%s allocated %s that outlived a collection, %s of %s; the "
                "largest part is at %s.",
                label_of_method(context->profile, finding->method).text,
                humanize_bytes(evidence->weight).text, phrase_share(evidence->weight, all).text,
                phrase_whole(context, "all that did"),
                label_of_site(context->analysis, evidence->site).text);
    return evidence->weight >= 4 * MEGABYTE && evidence->weight >= all / 10 * 3;
}

const struct rule live_rule = {"live-objects", WITH(LIVE), VIEW_LIVE, .group = by_live_site,
                               .judge = judge_live};
