/* The rules about threads that are held up in the middle of their work. */
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/meanwhile.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/targets.h"
#include "cli/analysis/findings/timing.h"
#include "cli/analysis/findings/waits.h"
#include <inttypes.h>

#define SLOW_WAIT (50 * MILLISECOND)
/* A flush, by default each second, ends a sample. So longer waits cannot be measured. */
#define LONGEST_MEASURED (700 * MILLISECOND)

/* The typical length of the waits: 0 if unknown, and 1 if it is under BRIEF_WAIT. */
static uint64_t typical_length(const struct evidence *evidence) {
    struct wait_lengths lengths = evidence->lengths;
    if (saturating_add(lengths.brief, lengths.lengthy) <= evidence->weight / 2)
        return 0;
    if (lengths.brief >= lengths.lengthy)
        return 1;
    return (uint64_t)(lengths.sum / (double)lengths.lengthy);
}

void waits_say(const struct context *context, const struct evidence *evidence,
               struct finding *finding, const char *cause) {
    uint64_t length = typical_length(evidence);
    finding_say(finding, "%s: %s threads on average waited there%s",
                label_of_site(context->analysis, evidence->site).text,
                phrase_average(context, evidence->weight).text, cause);
    if (evidence->constant_threads && length >= LONGEST_MEASURED)
        finding_say(finding, ", %" PRIu32 " of them in every sample.", evidence->constant_threads);
    else if (length >= LONGEST_MEASURED)
        finding_say(finding, ", mostly for over %s at a time.",
                    humanize_time(LONGEST_MEASURED).text);
    else if (length >= BRIEF_WAIT)
        finding_say(finding, ", about %" PRIu64 " ms at a time.",
                    (length / MILLISECOND + 5) / 10 * 10);
    else
        finding_say(finding, length ? ", in many short waits." : ".");
}

/* Time that is blocked in the JVM is mostly that of the collector's pauses, which have a rule. */
bool waits_is_held_up(const struct context *context, size_t row) {
    struct row_facts facts = context->analysis->rows[row];
    return row_is_blocked(context, row) && facts.purpose != PURPOSE_IDLE && facts.wait != WAIT_JVM;
}

static uint32_t by_pool_wait(const struct context *context, size_t row) {
    struct row_facts facts = context->analysis->rows[row];
    return waits_is_held_up(context, row) &&
                   (facts.operation == OPERATION_POOL ||
                    (facts.wait == WAIT_SEMAPHORE && facts.purpose == PURPOSE_WORK))
               ? row_site_method(context, row)
               : NO_GROUP;
}

static bool judge_pool(struct context *context, const struct evidence *evidence,
                       struct finding *finding) {
    waits_say(context, evidence, finding,
              evidence->facts.operation == OPERATION_POOL ? " as the pool was exhausted"
                                                          : " for a permit");
    finding_say_meanwhile(context, evidence, finding);
    return !is_symptom_of_shortage(context, evidence);
}

const struct rule pool_rule = {"exhausted-pool",     OFF_CPU,   VIEW_WALL, .group = by_pool_wait,
                               .least_rate = 0.25e9, judge_pool};

static uint32_t by_database_call(const struct context *context, size_t row) {
    return context->analysis->rows[row].operation == OPERATION_DATABASE &&
                   (row_is_running(context, row) || waits_is_held_up(context, row))
               ? row_site_method(context, row)
               : NO_GROUP;
}

/* Many quick queries cost about as much CPU time as waiting. Slow ones are left to the next rule.
 */
static bool judge_database(struct context *context, const struct evidence *evidence,
                           struct finding *finding) {
    bool is_brief = evidence->lengths.brief > evidence->weight / 5;
    finding_say(
        finding, "%s: %s threads on average were in this method's calls to a database, %s of %s%s",
        label_of_site(context->analysis, evidence->site).text,
        phrase_average(context, evidence->weight).text,
        phrase_share(evidence->weight, context->busy).text, phrase_whole(context, "the busy time"),
        is_brief ? ", in many short round trips." : ".");
    finding_say_target(context, finding);
    finding_say_saturation(context, evidence, finding);
    return evidence->weight > context->busy / 5 * 2 &&
           evidence->lengths.lengthy < evidence->weight / 2 &&
           !is_symptom_of_shortage(context, evidence);
}

const struct rule database_rule = {
    "database",           THREAD_TIME,   VIEW_WALL, .group = by_database_call,
    .least_rate = 0.25e9, judge_database};

static uint32_t by_other_wait(const struct context *context, size_t row) {
    uint8_t wait = context->analysis->rows[row].wait;
    return waits_is_held_up(context, row) && wait != WAIT_MONITOR && wait != WAIT_LOCK
               ? row_site_method(context, row)
               : NO_GROUP;
}

/* Outside requests and tasks, a thread may also sleep or wait for a signal between its rounds. */
static bool is_part_of_work(const struct context *context, const struct evidence *evidence) {
    struct row_facts facts = evidence->facts;
    if (evidence->in_short_tasks > evidence->weight / 2)
        return true;
    /* Work does not arrive through futures, but results do. No client waits for these. */
    if (facts.wait == WAIT_FUTURE && evidence->threads > 1 &&
        typical_length(evidence) >= 4 * SLOW_WAIT && typical_length(evidence) < LONGEST_MEASURED)
        return true;
    /* A pool whose tasks all wait for results may be waiting for tasks in its own queue. */
    if (facts.wait == WAIT_FUTURE && evidence->threads > 1 && is_saturated(context, evidence))
        return true;
    if (facts.purpose != PURPOSE_WORK || wait_is_for_signal(facts.wait))
        return false;
    if (evidence->threads == 1 && facts.wait == WAIT_SOCKET_READ && facts.depth <= 2 &&
        !(facts.flags & ROLE_MAIN))
        return typical_length(evidence) < LONGEST_MEASURED; /* Otherwise it is long polling. */
    if (facts.wait == WAIT_SLEEP)
        return evidence->threads > 1 && typical_length(evidence) < LONGEST_MEASURED;
    return evidence->threads > 1 || (facts.wait != WAIT_FUTURE && facts.wait != WAIT_THREADS);
}

/* Any service waits for its backends. Short waits are a fault only if they add up to a lot. */
static bool judge_slow_wait(struct context *context, const struct evidence *evidence,
                            struct finding *finding) {
    struct row_facts facts = evidence->facts;
    double threads = context_average(context, evidence->weight);
    bool is_many = evidence->weight > context->busy / 5 * 2 &&
                   (facts.operation == OPERATION_DATABASE || facts.wait == WAIT_FILE_SYNC ||
                    (is_saturated(context, evidence) && evidence->in_short_tasks) ||
                    ((threads >= (typical_length(evidence) ? 4 : 1) ||
                      context_average(context, evidence->in_thread) >= 0.7) &&
                     facts.flags & ROLE_RUNS_REQUEST));
    if (facts.wait == WAIT_PROCESS && context->profile->jvms.keys.count > 1)
        return false; /* The child is probably one of the others. */
    bool blocks_loop = facts.flags & ROLE_EVENT_LOOP;
    if (!blocks_loop &&
        (!is_part_of_work(context, evidence) || (typical_length(evidence) < SLOW_WAIT && !is_many)))
        return false;
    waits_say(context, evidence, finding, "");
    finding_say_target(context, finding);
    if (blocks_loop)
        finding_say(finding, " That blocks an event loop, and so all its connections.");
    finding_say_saturation(context, evidence, finding);
    return !is_symptom_of_shortage(context, evidence);
}

const struct rule slow_wait_rule = {"slow-wait",
                                    OFF_CPU | WITH(IN_NATIVE),
                                    VIEW_WALL,
                                    .group = by_other_wait,
                                    .least_rate = 0.25e9,
                                    judge_slow_wait};
