#include "cli/analysis/findings/timing.h"

#include "cli/profile/sample.h"
#include "cli/profile/unmounted.h"
#include <stdlib.h>

#define SHORTEST_BIN (100 * MILLISECOND)

enum { BINS_LIMIT = 36000 };

static bool rewind_timeline(const struct context *context) {
    return context->profile->timeline && timeline_rewind(context->profile);
}

/* Waits that follow one another between two polls look like one, so the polls set a limit. */
static uint64_t shortest_measured(const struct context *context, const char *health_field) {
    uint64_t polls = profile_health_value(context->profile, health_field);
    uint64_t limit = polls ? context->recorded / polls * 2 : 0;
    return limit > BRIEF_WAIT ? limit : BRIEF_WAIT;
}

void timing_measure_waits(struct context *context) {
    struct timeline_sample sample;
    uint64_t of_platform = shortest_measured(context, "looks");
    uint64_t of_virtual = shortest_measured(context, "unmountedLooks");
    if (!rewind_timeline(context))
        return;
    while (timeline_next(context->profile, &sample)) {
        if (sample.row >= context->row_count || !sample.wait_micros ||
            !row_is_blocked(context, sample.row))
            continue;
        struct wait_lengths *lengths = &context->lengths[sample.row];
        uint64_t weight = sample.amount.weight, length = sample.wait_micros * (uint64_t)MICROSECOND;
        bool is_unmounted = unmounted_is(context->profile, context->rows[sample.row].key.thread);
        if (length >= (is_unmounted ? of_virtual : of_platform)) {
            lengths->lengthy = saturating_add(lengths->lengthy, weight);
            lengths->sum += (double)length * (double)weight;
        } else if (length < 2 * BRIEF_WAIT) {
            lengths->brief = saturating_add(lengths->brief, weight);
        }
    }
}

static void spread(const struct bins *bins, double *series, struct range time, uint64_t weight) {
    double density = (double)weight / (double)(time.to - time.from) / (double)bins->nanos;
    for (uint64_t bin = time.from / bins->nanos; bin < bins->count && bin * bins->nanos < time.to;
         bin++) {
        struct range part =
            range_clip((struct range){bin * bins->nanos, (bin + 1) * bins->nanos}, time);
        series[bin] += density * (double)(part.to - part.from);
    }
}

struct bins timing_bin(struct context *context, const uint64_t *masks, size_t series_count) {
    struct range recorded = profile_recorded(context->profile);
    uint64_t length = recorded.to - recorded.from;
    struct bins bins = {.nanos = SHORTEST_BIN};
    if (length / BINS_LIMIT > bins.nanos)
        bins.nanos = length / BINS_LIMIT;
    /* A gap between two recordings would look like a pause in the work. */
    if (length - length / 10 > context->recorded || !rewind_timeline(context))
        return bins;
    bins.threads = calloc(series_count * (length / bins.nanos) + 1, sizeof *bins.threads);
    bins.count = bins.threads ? length / bins.nanos : 0;
    context->is_out_of_memory |= !bins.threads;
    for (struct timeline_sample sample; bins.count && timeline_next(context->profile, &sample);) {
        if (sample.row >= context->row_count || sample.start - recorded.from >= length)
            continue;
        uint64_t from = sample.start - recorded.from;
        struct range time = {from, saturating_add(from, sample.span ? sample.span : 1)};
        for (uint64_t mask = masks[sample.row]; mask; mask &= mask - 1)
            spread(&bins, bins.threads + (size_t)__builtin_ctzll(mask) * bins.count, time,
                   sample.amount.weight);
    }
    return bins;
}
