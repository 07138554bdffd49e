/* The rule about a method that takes its time in a few bursts, which averages hide. */
#include "cli/analysis/findings/callers.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/timing.h"
#include <stdlib.h>

#define SHORTEST_BURST (180 * MILLISECOND)

/* A bin is part of a burst if the method had this much of a thread in it. */
static const double ACTIVE = 0.4;

struct bursts {
    size_t count;
    uint64_t weight;         /* The method's time in them. */
    uint64_t length, period; /* Means. */
};

static struct bursts find_bursts(const struct bins *bins, const double *series) {
    struct bursts bursts = {0};
    size_t first = 0, last = 0, active = 0;
    double all = 0, inside = 0;
    for (size_t bin = 0; bin < bins->count; bin++)
        all += series[bin];
    for (size_t start = 0, end; start < bins->count; start = end + 1) {
        double sum = 0, covered = 0;
        for (end = start; end < bins->count && series[end] >= ACTIVE; end++) {
            sum += series[end];
            covered += series[end] < 1 ? series[end] : 1;
        }
        if (end - start < 2 || covered * (double)bins->nanos < (double)SHORTEST_BURST)
            continue;
        first = bursts.count++ ? first : start;
        last = start;
        active += end - start;
        inside += sum;
    }
    if (bursts.count < 2 || active * 5 > bins->count * 2 || inside < 0.7 * all)
        return (struct bursts){0};
    bursts.weight = inside * (double)bins->nanos < 0x1p63 ? (uint64_t)(inside * (double)bins->nanos)
                                                          : INT64_MAX;
    bursts.length = active * bins->nanos / bursts.count;
    bursts.period = (last - first) * bins->nanos / (bursts.count - 1);
    return bursts;
}

/* Waits for a lock, for the collector or for a CPU come in bursts that another thread causes. */
static bool is_own_work(const struct context *context, size_t row) {
    struct row_facts facts = context->analysis->rows[row];
    return row_is_running(context, row) ||
           (row_is_blocked(context, row) && facts.purpose == PURPOSE_WORK &&
            facts.wait != WAIT_MONITOR && facts.wait != WAIT_LOCK && facts.wait != WAIT_JVM);
}

/* Returns a series for each of the methods. */
static struct bins bin_methods(struct context *context, const struct ranked *methods,
                               size_t count) {
    const struct frame *frames = profile_frames(context->profile, NULL);
    uint64_t *masks = calloc(context->row_count + 1, sizeof *masks),
             *bits = calloc(context->profile->methods.keys.count + 1, sizeof *bits);
    struct bins bins = {0};
    context->is_out_of_memory |= !masks || !bits;
    for (size_t i = 0; bits && i < count; i++)
        bits[methods[i].number] = UINT64_C(1) << i;
    for (size_t row = 0; masks && bits && row < context->row_count; row++) {
        struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
        if (!context->is_explained[row] && is_own_work(context, row))
            for (uint32_t frame; stack_next(&walk, &frame);)
                masks[row] |= bits[frames[frame].method];
    }
    if (masks && bits)
        bins = timing_bin(context, masks, count);
    free(masks);
    free(bits);
    return bins;
}

static uint32_t choose_bursty(struct context *context) {
    struct ranked top[SERIES_LIMIT];
    if (context->profile->jvms.keys.count != 1)
        return NO_METHOD;
    size_t count = callers_rank(context, is_own_work, SIZE_MAX, top, SERIES_LIMIT);
    struct bins bins = bin_methods(context, top, count);
    for (size_t i = 0; i < count; i++) {
        uint64_t weight = bins.count ? find_bursts(&bins, bins.threads + i * bins.count).weight : 0;
        top[i].total = saturating_scale(top[i].total, weight, top[i].weight);
        top[i].weight = weight;
    }
    free(bins.threads);
    return callers_innermost(top, count);
}

static uint32_t by_subject(const struct context *context, size_t row) {
    return context->has_subject[row] && is_own_work(context, row) ? 0 : NO_GROUP;
}

static bool judge_bursts(struct context *context, const struct evidence *evidence,
                         struct finding *finding) {
    struct bins bins = bin_methods(context, &(struct ranked){.number = context->subject}, 1);
    struct bursts bursts = find_bursts(&bins, bins.threads);
    free(bins.threads);
    finding_say(finding, "%s came in %zu bursts of about %s, %s apart; its largest part is at %s.",
                label_of_method(context->profile, finding->method).text, bursts.count,
                humanize_time(bursts.length).text, humanize_time(bursts.period).text,
                label_of_site(context->analysis, evidence->site).text);
    if (evidence->blocked < evidence->running)
        finding->view = &views[VIEW_CPU];
    return bursts.count > 0;
}

const struct rule bursts_rule = {"bursts",   THREAD_TIME, VIEW_WALL,   choose_bursty,
                                 by_subject, 0.03e9,      judge_bursts};
