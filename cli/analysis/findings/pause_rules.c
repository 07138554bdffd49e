/* The rules about safepoints, stalls inside the JVM, and deoptimisations. */
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/sites.h"
#include "cli/profile/pauses.h"
#include "common/units.h"
#include <stdlib.h>
#include <string.h>

#define LEAST_STOPPED (300 * MILLISECOND)

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static struct site site_of(const struct context *context, uint32_t site) {
    return analysis_sites(context->analysis, NULL)[site];
}

static struct label place_of(const struct context *context, uint32_t number) {
    struct site site = site_of(context, number);
    return site.method == NO_METHOD ? label_format("unknown code")
                                    : label_of_line(context->profile, site.method, site.line);
}

/* The method of the row's leaf frame, which for these views names a class, a kind or a reason. */
static uint32_t leaf_of(const struct context *context, size_t row) {
    struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
    uint32_t frame = 0;
    stack_pop(&walk, &frame);
    return profile_frames(context->profile, NULL)[frame].method;
}

static uint64_t chosen_events(const struct context *context) {
    uint64_t count = 0;
    for (size_t i = 0; i < context->row_count; i++)
        count = saturating_add(count, context->is_chosen[i] ? context->rows[i].amount.counted : 0);
    return count;
}

static size_t heaviest_chosen(const struct context *context) {
    size_t best = context->row_count;
    for (size_t i = 0; i < context->row_count; i++)
        if (context->is_chosen[i] &&
            (best == context->row_count ||
             context->rows[i].amount.weight > context->rows[best].amount.weight))
            best = i;
    return best;
}

/* The samples of blocked threads show the same waits, and are to make no second finding. */
static void explain_blocked_samples(struct context *context, enum thread_state state) {
    struct map places = {0};
    for (size_t i = 0; i < context->row_count; i++)
        if (context->is_chosen[i])
            tally_add(context, &places, row_site_method(context, i), 1);
    for (size_t i = 0; i < context->row_count; i++)
        context->is_explained[i] |= row_is_blocked(context, i) &&
                                    context->rows[i].key.state == state &&
                                    map_get(&places, row_site_method(context, i));
    map_free(&places);
}

/* A safepoint costs the time of each thread that it holds up, and at least its own length. */
static uint64_t at_stake(const struct context *context, uint64_t stopped) {
    uint64_t held = 0;
    for (size_t i = 0; i < context->row_count; i++)
        if (sites_is_held_by_jvm(context->rows[i].key) && row_site_method(context, i) != NO_METHOD)
            held = saturating_add(held, context->rows[i].amount.weight);
    uint64_t all = context->profile->pause_sums.all_safepoints.nanos;
    return saturating_add(stopped, all > stopped ? saturating_scale(held, stopped, all) : held);
}

static uint32_t by_late_site(const struct context *context, size_t row) {
    return row_is(context, row, WITH(LATE)) ? row_site_method(context, row) : NO_GROUP;
}

static bool judge_late_thread(struct context *context, const struct evidence *evidence,
                              struct finding *finding) {
    const struct pause_sums *sums = &context->profile->pause_sums;
    const struct thread *thread = profile_threads(context->profile, NULL) + evidence->thread;
    /* The samples can weigh more: by chance, or if several threads were late at once. */
    uint64_t reaching = sums->all_safepoints.reaching;
    uint64_t delay = reaching && reaching < evidence->weight ? reaching : evidence->weight;
    if (delay < LEAST_STOPPED)
        return false;
    finding_say(finding, "%s kept the JVM from reaching a safepoint for %s",
                place_of(context, evidence->site).text, humanize_time(delay).text);
    if (evidence->threads == 1)
        finding_say(finding, ", on the thread %s", profile_name(context->profile, thread->name));
    if (sums->unended.longest && sums->unended.longest_reaching == sums->unended.longest)
        finding_say(finding,
                    ". The JVM is stuck: all other threads were still waiting at the end.");
    else
        finding_say(finding, ". All other threads waited, for up to %s at a time.",
                    humanize_time(sums->all_safepoints.longest_reaching).text);
    finding_say(finding, " If it is a loop, try -XX:+UseCountedLoopSafepoints.");
    finding->nanos = at_stake(context, delay);
    context->explained_stops = saturating_add(context->explained_stops, delay);
    return true;
}

const struct rule late_thread_rule = {
    "time-to-safepoint",   WITH(LATE) | THREAD_TIME,       VIEW_LATE,
    .group = by_late_site, .least_rate = 20 * MILLISECOND, judge_late_thread};

/* Says so, and returns the time, if safepoints that no other finding is about stopped the JVM for
 * long. The time to reach those of the collector counts, since its pauses leave that out. */
static uint64_t say_safepoints(struct context *context, struct finding *finding) {
    const struct profile *profile = context->profile;
    const struct pause_sums *sums = &profile->pause_sums;
    size_t count;
    const struct safepoint_sum *all = keyed_rows(&sums->by_operation, &count), *worst = NULL;
    uint64_t stopped = 0, most = 0;
    for (const struct safepoint_sum *sum = all; sum < all + count; sum++) {
        const char *name = profile_name(profile, sum->operation);
        uint64_t own = pauses_is_for_collector(name) ? sum->reaching : sum->nanos;
        if (strcmp(name, "Unknown") == 0) /* Those may be the collector's. */
            own -= own < profile->paused.nanos ? own : profile->paused.nanos;
        stopped = saturating_add(stopped, own);
        worst = own > most ? sum : worst;
        most = own > most ? own : most;
    }
    stopped -= stopped < context->explained_stops ? stopped : context->explained_stops;
    if (!worst || stopped < LEAST_STOPPED || stopped < context->explained_stops / 2 ||
        (context_average(context, stopped) < 0.05 && worst->longest < 500 * MILLISECOND))
        return 0;
    finding_say(finding,
                "Safepoints other than collections stopped all threads for %s of the time. The "
                "most went to %s: %s time%s, for up to %s.",
                phrase_share(stopped, context->recorded).text,
                profile_name(profile, worst->operation), humanize_count(worst->count).text,
                plural(worst->count), humanize_time(worst->longest).text);
    if (worst->reaching >= most / 2)
        finding_say(finding,
                    " Most of that was the wait for threads to stop, as when they lack a CPU.");
    if (sums->unended.longest)
        finding_say(finding, " The last had not ended.");
    context->explained_stops = UINT64_MAX;
    return at_stake(context, stopped);
}

static uint32_t by_requester(const struct context *context, size_t row) {
    return context->analysis->rows[row].flags & ROLE_STOPS_THREADS && row_is_blocked(context, row)
               ? row_site_method(context, row)
               : NO_GROUP;
}

/* The thread that asks for an operation waits until it is done. */
static bool judge_requester(struct context *context, const struct evidence *evidence,
                            struct finding *finding) {
    uint64_t all = context->profile->pause_sums.all_safepoints.nanos,
             paused = context->profile->paused.nanos;
    if (evidence->weight < (all > paused ? all - paused : 0) / 3 ||
        !(finding->nanos = say_safepoints(context, finding)))
        return false;
    finding_say(finding, " %s asked for them.", place_of(context, evidence->site).text);
    return true;
}

const struct rule safepoint_requester_rule = {"safepoints", THREAD_TIME, VIEW_WALL,
                                              .group = by_requester, .judge = judge_requester};

/* They are summed over the JVMs, so it is judged once. Without CPUs, every safepoint is slow. */
static bool judge_safepoints(struct context *context, const struct evidence *evidence,
                             struct finding *finding) {
    bool is_symptom = lacks_cpus(context) && !context->profile->pause_sums.unended.longest;
    return !evidence->group && !is_symptom &&
           (finding->nanos = say_safepoints(context, finding)) != 0;
}

const struct rule safepoints_rule = {"safepoints", ~0U, VIEW_WALL, .judge = judge_safepoints};

static uint32_t all_stalls(const struct context *context, size_t row) {
    return row_is(context, row, WITH(STALL)) ? 0 : NO_GROUP;
}

static bool judge_stalls(struct context *context, const struct evidence *evidence,
                         struct finding *finding) {
    uint64_t count = chosen_events(context);
    if (evidence->weight < LEAST_STOPPED)
        return false;
    finding_say(finding,
                "The collector did not free the heap fast enough: allocations stalled %s time%s, "
                "for %s in all",
                humanize_count(count).text, plural(count), humanize_time(evidence->weight).text);
    if (finding->method != NO_METHOD)
        finding_say(finding, ", %s of it in %s",
                    phrase_share(evidence->at_method, evidence->weight).text,
                    place_of(context, evidence->site).text);
    finding_say(finding, ". Allocate less, or raise -Xmx.");
    explain_blocked_samples(context, STATE_OTHER);
    return true;
}

const struct rule stall_rule = {
    "allocation-stalls", WITH(STALL) | THREAD_TIME | WITH(ALLOC), VIEW_STALL,
    .group = all_stalls, .least_rate = 50 * MILLISECOND,          judge_stalls};

static uint32_t by_awaited_class(const struct context *context, size_t row) {
    return row_is(context, row, WITH(CLINIT)) ? leaf_of(context, row) : NO_GROUP;
}

static uint32_t find_initializer(const struct profile *profile, uint32_t class) {
    struct label name = label_format("%s.<clinit>", profile_method_name(profile, class));
    size_t count, length = strlen(name.text);
    profile_methods(profile, &count);
    for (uint32_t method = 0; method < count; method++)
        if (strncmp(profile_method_name(profile, method), name.text, length) == 0)
            return method;
    return NO_METHOD;
}

/* The heaviest of the rows with those activities that are within the class's initialiser; or
 * row_count. */
static size_t find_work_of(const struct context *context, uint32_t class, unsigned activities) {
    uint32_t initializer = find_initializer(context->profile, class);
    size_t best = context->row_count;
    for (size_t i = 0; initializer != NO_METHOD && i < context->row_count; i++)
        if (row_is(context, i, activities) && evidence_has_method(context, i, initializer) &&
            (best == context->row_count ||
             context->rows[i].amount.weight > context->rows[best].amount.weight))
            best = i;
    return best;
}

/* Follows the classes that the initialisers wait for in turn, which may lead back to this one. */
static bool is_in_deadlock(const struct context *context, uint32_t class) {
    enum { LONGEST_CYCLE = 8 };
    uint32_t awaited = class;
    for (int step = 0; step < LONGEST_CYCLE; step++) {
        size_t row = find_work_of(context, awaited, WITH(CLINIT));
        if (row == context->row_count)
            return false;
        if ((awaited = leaf_of(context, row)) == class)
            return step > 0;
    }
    return false;
}

static bool judge_class_init(struct context *context, const struct evidence *evidence,
                             struct finding *finding) {
    const struct profile *profile = context->profile;
    if (evidence->weight < LEAST_STOPPED)
        return false;
    const char *thread = profile_name(profile, context->rows[heaviest_chosen(context)].key.vm_tag);
    finding_say(finding, "%s thread%s waited %s for %s%s to initialise the class %s",
                humanize_count(evidence->threads).text, plural(evidence->threads),
                humanize_time(evidence->weight).text, *thread ? "the thread " : "another", thread,
                label_of_method(profile, evidence->group).text);
    size_t work = find_work_of(context, evidence->group, THREAD_TIME);
    if (is_in_deadlock(context, evidence->group))
        finding_say(finding, ", which needs %s, whose initialiser leads back to it: a deadlock",
                    label_of_method(profile, leaf_of(context, find_work_of(context, evidence->group,
                                                                           WITH(CLINIT))))
                        .text);
    else if (work < context->row_count)
        finding_say(finding, ". That thread was at %s",
                    label_of_site(context->analysis, context->analysis->rows[work].site).text);
    finding_say(finding, ".");
    explain_blocked_samples(context, STATE_OBJECT_WAIT);
    explain_blocked_samples(context, STATE_OTHER);
    return true;
}

const struct rule class_init_rule = {
    "class-initialization",    WITH(CLINIT) | THREAD_TIME,      VIEW_CLINIT,
    .group = by_awaited_class, .least_rate = 100 * MILLISECOND, judge_class_init};

static uint32_t by_deoptimized_site(const struct context *context, size_t row) {
    return row_is(context, row, WITH(DEOPT)) ? row_site_method(context, row) : NO_GROUP;
}

/* The JVM's start brings thousands too, but only a few for each method. At stake is the method's
 * CPU time. Without a trap, which is the reason "other", a method need not be at fault: when its
 * code is replaced, each thread that waits in it falls back once, and there can be thousands of
 * virtual ones. */
static bool judge_deoptimizations(struct context *context, const struct evidence *evidence,
                                  struct finding *finding) {
    enum { FEWEST = 500 };
    if (evidence->weight < FEWEST)
        return false;
    finding->nanos = 0;
    for (size_t i = 0; i < context->row_count; i++) {
        if (!row_is_running(context, i) || row_site_method(context, i) != finding->method)
            continue;
        finding->nanos = saturating_add(finding->nanos, context->rows[i].amount.weight);
    }
    const char *reason =
        profile_method_name(context->profile, leaf_of(context, heaviest_chosen(context)));
    if (strcmp(reason, "[other]") == 0 && context_average(context, finding->nanos) < 0.1)
        return false;
    for (size_t i = 0; i < context->row_count; i++)
        context->is_explained[i] |=
            row_is_running(context, i) && row_site_method(context, i) == finding->method;
    finding_say(finding,
                "%s fell back from compiled code to the interpreter %s times a second, mostly for "
                "the reason %s. The method used %s CPUs.",
                place_of(context, evidence->site).text,
                humanize_count((uint64_t)context_per_second(context, evidence->weight)).text,
                reason, phrase_average(context, finding->nanos).text);
    return true;
}

const struct rule deoptimization_rule = {"deoptimization",  WITH(DEOPT) | ON_CPU,
                                         VIEW_DEOPT,        .group = by_deoptimized_site,
                                         .least_rate = 100, judge_deoptimizations};
