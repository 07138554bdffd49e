#include "agent/sampling/tick_evidence.h"

#include "agent/base/clock.h"

enum { MOST_TICKS = 512, AMPLE_TICKS = 64, TICKS_TO_JUDGE_RUNS = 8, LONG_RUNS_PER_TICK = 8 };

/* In measurements, shares stayed within about 2 points while ticks missed less than a seventh of a
 * thread's time. Too many ticks are common and harmless: a thread is charged a whole tick even if
 * others have had part of it. */
static const double HINT_DEFICIT = 0.05, UNEVEN_DEFICIT = 0.15, UNEVEN_EXCESS = 0.5;
static const double HINT_DEVIATIONS = 2, UNEVEN_DEVIATIONS = 4.5;

void tick_evidence_add(struct tick_evidence *evidence, struct tick_evidence period, int64_t tick) {
    if (evidence->cpu > MOST_TICKS * tick)
        *evidence =
            (struct tick_evidence){evidence->cpu / 2, evidence->ticks / 2, evidence->runs / 2};
    evidence->cpu += period.cpu;
    evidence->ticks += period.ticks;
    evidence->runs += period.runs;
}

bool tick_evidence_is_ample(const struct tick_evidence *evidence, int64_t tick) {
    return evidence->cpu >= AMPLE_TICKS * tick;
}

bool tick_evidence_has_long_runs(const struct tick_evidence *evidence, int64_t tick) {
    return evidence->cpu >= TICKS_TO_JUDGE_RUNS * tick &&
           evidence->cpu >= evidence->runs * (tick / LONG_RUNS_PER_TICK);
}

/* Whether `difference` is over that share of the CPU time, and over that many standard deviations.
 * A run that starts at a random moment is found by a whole number of ticks, whose variance is at
 * most a quarter, and at most its length in ticks. One more tick allows for the period's ends. */
static bool exceeds(const struct tick_evidence *evidence, int64_t tick, int64_t difference,
                    double share, double deviations) {
    double ticks = (double)difference / (double)tick - 1;
    double variance = (double)min_i64(evidence->cpu, evidence->runs * tick / 4) / (double)tick;
    return (double)difference > share * (double)evidence->cpu && ticks > 0 &&
           ticks * ticks > deviations * deviations * variance;
}

bool tick_evidence_hints_missed(const struct tick_evidence *evidence, int64_t tick) {
    return exceeds(evidence, tick, evidence->cpu - evidence->ticks, HINT_DEFICIT, HINT_DEVIATIONS);
}

bool tick_evidence_is_even(const struct tick_evidence *evidence, int64_t tick) {
    return tick_evidence_is_ample(evidence, tick) && !tick_evidence_is_uneven(evidence, tick) &&
           !exceeds(evidence, tick, evidence->cpu - evidence->ticks, UNEVEN_DEFICIT, 0);
}

bool tick_evidence_is_uneven(const struct tick_evidence *evidence, int64_t tick) {
    int64_t deficit = evidence->cpu - evidence->ticks;
    /* Few ticks are far from normally distributed: by chance, there can be several times as many.
     */
    return exceeds(evidence, tick, deficit, UNEVEN_DEFICIT, UNEVEN_DEVIATIONS) ||
           (evidence->ticks >= AMPLE_TICKS * tick &&
            exceeds(evidence, tick, -deficit, UNEVEN_EXCESS, UNEVEN_DEVIATIONS));
}
