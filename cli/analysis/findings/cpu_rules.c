/* The rules about CPU time. */
#include "cli/analysis/findings/callers.h"
#include "cli/analysis/findings/phrases.h"

static bool has_share(uint64_t part, uint64_t whole, double share) {
    return (double)part >= share * (double)whole;
}

static void say_cpu(const struct context *context, const struct evidence *evidence,
                    struct finding *finding) {
    finding_say(finding, " used %s CPUs, %s of %s", phrase_average(context, evidence->running).text,
                phrase_share(evidence->running, context->application_cpu).text,
                phrase_whole(context, "the CPU time of Java threads"));
}

/* The figure is that of the whole method, so a line that has little of it is only an example. */
static void say_site(const struct context *context, const struct evidence *evidence,
                     struct finding *finding) {
    uint64_t at_site = 0;
    for (size_t i = 0; i < context->row_count; i++)
        if (context->is_chosen[i] && context->analysis->rows[i].site == evidence->site)
            at_site = saturating_add(at_site, context->rows[i].amount.weight);
    finding_say(finding, "; %s of that is at %s.", phrase_share(at_site, evidence->running).text,
                label_of_site(context->analysis, evidence->site).text);
}

static uint32_t by_overhead(const struct context *context, size_t row) {
    struct row_facts facts = context->analysis->rows[row];
    bool is_its_wait = row_is_blocked(context, row) && facts.purpose != PURPOSE_IDLE &&
                       (facts.wait != WAIT_JVM || facts.operation == OPERATION_EXPLICIT_GC);
    return operations[facts.operation].is_overhead && (row_is_running(context, row) || is_its_wait)
               ? facts.operation
               : NO_GROUP;
}

/* The caller waits for the collection, so its time is about that of the pauses. */
static bool judge_explicit_gc(struct context *context, const struct evidence *evidence,
                              struct finding *finding) {
    uint64_t paused = context->profile->paused.nanos;
    context->has_explicit_gc = evidence->weight >= paused / 2;
    finding_say(finding,
                " called System.gc, and spent %s in it. Collections stopped all threads for %s of "
                "the time.",
                humanize_time(evidence->weight).text, phrase_share(paused, context->recorded).text);
    return true;
}

static bool judge_overhead(struct context *context, const struct evidence *evidence,
                           struct finding *finding) {
    const char *operation = operations[evidence->group].name;
    struct site site = analysis_sites(context->analysis, NULL)[evidence->site];
    if (site.method == NO_METHOD)
        return false;
    finding_say(finding, "%s", label_of_line(context->profile, site.method, site.line).text);
    if (!has_share(evidence->at_method, evidence->weight, 0.9))
        finding_say(finding, " (%s) and other methods",
                    phrase_share(evidence->at_method, evidence->weight).text);
    if (evidence->group == OPERATION_EXPLICIT_GC)
        return judge_explicit_gc(context, evidence, finding);
    if (evidence->blocked <= evidence->weight / 5) {
        finding_say(finding, " spent %s CPUs on %s, %s of %s.",
                    phrase_average(context, evidence->running).text, operation,
                    phrase_share(evidence->running, context->application_cpu).text,
                    phrase_whole(context, "the CPU time of Java threads"));
        finding->view = &views[VIEW_CPU];
        return has_share(evidence->running, context->application_cpu, 0.25);
    }
    finding_say(
        finding, " kept %s threads on average in %s, %s of %s; they were blocked for %s of it.",
        phrase_average(context, evidence->weight).text, operation,
        phrase_share(evidence->weight, context->busy).text, phrase_whole(context, "the busy time"),
        phrase_share(evidence->blocked, evidence->weight).text);
    finding_say_saturation(context, evidence, finding);
    return has_share(evidence->weight, context->busy, 0.25) &&
           !is_symptom_of_shortage(context, evidence);
}

const struct rule overhead_rule = {"overhead",           THREAD_TIME | WITH(LOCK), VIEW_WALL,
                                   .group = by_overhead, .least_rate = 0.05e9,     judge_overhead};

static uint32_t by_runnable_site(const struct context *context, size_t row) {
    return row_is_runnable(context, row) ? row_site_method(context, row) : NO_GROUP;
}

static bool judge_hot_site(struct context *context, const struct evidence *evidence,
                           struct finding *finding) {
    double cpus = context_average(context, evidence->running);
    const struct thread *busiest = profile_threads(context->profile, NULL) + evidence->thread;
    uint64_t recorded = profile_jvms(context->profile, NULL)[busiest->jvm].recorded_nanos;
    bool is_spinning = has_share(evidence->in_thread, recorded, 0.7);
    if (!(cpus >= 0.25 && has_share(evidence->running, context->application_cpu, 0.4)) &&
        !(cpus >= 0.7 && has_share(evidence->running, context->application_cpu, 0.25)) &&
        !(evidence->running && is_spinning))
        return false;
    finding_say(finding, "%s", label_of_method(context->profile, finding->method).text);
    bool has_finding = false;
    for (size_t i = 0; i < context->row_count; i++)
        has_finding |= context->is_explained[i] && row_is_running(context, i) &&
                       row_site_method(context, i) == finding->method;
    if (has_finding)
        finding_say(finding, ", beyond its other finding,");
    say_cpu(context, evidence, finding);
    say_site(context, evidence, finding);
    if (is_spinning)
        finding_say(finding, " The thread %.60s was there for %s of the time, running or ready to.",
                    profile_name(context->profile, busiest->name),
                    phrase_share(evidence->in_thread, recorded).text);
    else
        finding_say_saturation(context, evidence, finding);
    return true;
}

const struct rule hot_site_rule = {
    "hot-site", ON_CPU, VIEW_CPU, .group = by_runnable_site, .least_rate = 0.25e9, judge_hot_site};

/* The time of a loop can be spread over the small methods that it calls. */
static uint32_t choose_hot_caller(struct context *context) {
    enum { LEVELS = 1, CANDIDATES = 8 };
    struct ranked top[CANDIDATES];
    return callers_innermost(top, callers_rank(context, row_is_running, LEVELS, top, CANDIDATES));
}

static uint32_t by_runnable_subject(const struct context *context, size_t row) {
    return context->has_subject[row] && row_is_runnable(context, row) ? 0 : NO_GROUP;
}

/* A method that only hands out the work, as any program has one, has no time of its own. */
static bool judge_hot_caller(struct context *context, const struct evidence *evidence,
                             struct finding *finding) {
    uint64_t own = 0;
    for (size_t i = 0; i < context->row_count; i++)
        if (row_is_running(context, i) && row_site_method(context, i) == context->subject)
            own = saturating_add(own, context->rows[i].amount.weight);
    if (context_average(context, evidence->running) < 0.5 ||
        !has_share(own, evidence->running, 0.15) ||
        !has_share(evidence->running, context->application_cpu, 0.6))
        return false;
    finding_say(finding, "%s, with what it calls,",
                label_of_method(context->profile, finding->method).text);
    say_cpu(context, evidence, finding);
    say_site(context, evidence, finding);
    return true;
}

const struct rule hot_caller_rule = {
    "hot-caller",        ON_CPU, VIEW_CPU,        choose_hot_caller,
    by_runnable_subject, 0.5e9,  judge_hot_caller};
