/* The rules about the carriers of virtual threads. */
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/timing.h"
#include "cli/analysis/pinning.h"
#include <stdlib.h>

enum { SERIES_PINNED, SERIES_READY, SERIES_RUNNING, SERIES_COUNT };

static uint32_t by_pinning_method(const struct context *context, size_t row) {
    struct pin pin;
    return pinning_of_row(context->profile, &context->rows[row], &pin) ? pin.method : NO_GROUP;
}

static bool runs_on_carrier(const struct context *context, size_t row) {
    return row_is(context, row, THREAD_TIME) && !row_waits_for_carrier(context, row) &&
           (row_is_running(context, row) || row_waits_for_cpu(context, row)) &&
           context->analysis->rows[row].flags & ROLE_RUNS_TASK &&
           evidence_has_method_named(context, row, "jdk.internal.vm.Continuation.enterSpecial");
}

/* The time for which threads lacked a carrier because the chosen rows held them. In each part of
 * the recording, that is the share of those rows in the carriers' busy time. */
static uint64_t starved_time(struct context *context) {
    uint64_t *masks = calloc(context->row_count + 1, sizeof *masks);
    context->is_out_of_memory |= !masks;
    if (!masks)
        return 0;
    for (size_t row = 0; row < context->row_count; row++) {
        if (context->is_chosen[row])
            masks[row] = 1U << SERIES_PINNED;
        else if (row_waits_for_carrier(context, row))
            masks[row] = 1U << SERIES_READY;
        else if (runs_on_carrier(context, row) || by_pinning_method(context, row) != NO_GROUP)
            masks[row] = 1U << SERIES_RUNNING;
    }
    struct bins bins = timing_bin(context, masks, SERIES_COUNT);
    double starved = 0;
    for (size_t bin = 0; bin < bins.count; bin++) {
        double pinned = bins.threads[SERIES_PINNED * bins.count + bin];
        if (pinned > 0)
            starved += bins.threads[SERIES_READY * bins.count + bin] * (double)bins.nanos * pinned /
                       (pinned + bins.threads[SERIES_RUNNING * bins.count + bin]);
    }
    free(bins.threads);
    free(masks);
    return starved < (double)INT64_MAX ? (uint64_t)starved : INT64_MAX;
}

/* Pinning does no harm while carriers are free. The wait itself is then left to the other rules. */
static bool judge_pinning(struct context *context, const struct evidence *evidence,
                          struct finding *finding) {
    size_t count;
    struct pin *pins = pinning_rank(context->profile, context->is_chosen, &count);
    context->is_out_of_memory |= !pins;
    if (!pins)
        return false;
    struct pin pin = *pins;
    free(pins);
    uint64_t starved = starved_time(context);
    finding_say(finding,
                "%s: virtual threads held %s carriers on average while blocked, pinned %s ",
                label_of_site(context->analysis, evidence->site).text,
                phrase_average(context, evidence->weight).text, pin_reasons[pin.reason].phrase);
    finding_say(finding, "%s. Meanwhile %s others were ready but had no carrier.%s",
                label_of_line(context->profile, pin.method, pin.line).text,
                phrase_average(context, starved).text, pin_reasons[pin.reason].remedy);
    finding->nanos = saturating_add(evidence->weight, starved);
    return context_average(context, starved) >= 0.25 && starved >= evidence->weight / 4;
}

const struct rule pinning_rule = {"pinned-carrier",    OFF_CPU,
                                  VIEW_WALL,           .group = by_pinning_method,
                                  .least_rate = 0.1e9, judge_pinning};

/* The waits are summed over the JVMs, so it is judged once. Without CPUs, more carriers would not
 * help, and where most of their time is pinned the rule above has the cause. */
static bool judge_carrier_shortage(struct context *context, const struct evidence *evidence,
                                   struct finding *finding) {
    uint64_t ready = 0, running = 0, pinned = 0;
    for (size_t row = 0; row < context->row_count && evidence->group == 0; row++) {
        uint64_t *sum = row_waits_for_carrier(context, row)           ? &ready
                        : runs_on_carrier(context, row)               ? &running
                        : by_pinning_method(context, row) != NO_GROUP ? &pinned
                                                                      : NULL;
        if (sum)
            *sum = saturating_add(*sum, context->rows[row].amount.weight);
    }
    finding->nanos = running;
    finding_say(finding,
                "Virtual threads lack carriers: %s on average were ready to run but had none, "
                "while %s carriers ran others. A thread that computes keeps its carrier until it "
                "blocks.",
                phrase_average(context, ready).text, phrase_average(context, running).text);
    return context_average(context, running) >= 0.7 && ready / 3 >= running / 2 &&
           running > pinned && !lacks_cpus(context);
}

const struct rule carrier_shortage_rule = {"carrier-shortage", THREAD_TIME, VIEW_WALL,
                                           .judge = judge_carrier_shortage};
