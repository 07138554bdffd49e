#include "cli/analysis/findings/deadlock.h"
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/timing.h"
#include <stdlib.h>
#include <string.h>

/* A row makes one finding at most, so the rules that say more come first. */
static const struct rule *const rules[] = {
    &late_thread_rule,
    &safepoint_requester_rule,
    &stall_rule,
    &class_init_rule,
    &deoptimization_rule,
    &pinning_rule,
    &overhead_rule,
    &pool_rule,
    &lock_rule,
    &bursts_rule,
    &database_rule,
    &slow_wait_rule,
    &hot_site_rule,
    &hot_caller_rule,
    &cpu_quota_rule,
    &cpu_shortage_rule,
    &carrier_shortage_rule,
    &allocation_rule,
    &live_rule,
    &gc_rule,
    &heap_growth_rule,
    &safepoints_rule,
    &tail_rule,
};

/* Shorter recordings show mostly a JVM's start, and less time is a handful of samples. */
#define SHORTEST_RECORDING SECOND
#define LEAST_AT_STAKE (300 * MILLISECOND)

static void keep(struct findings *findings, const struct finding *finding) {
    size_t at = findings->count;
    while (at > 0 && !findings->all[at - 1].deadlock &&
           findings->all[at - 1].nanos < finding->nanos)
        at--;
    if (at == FINDINGS_LIMIT)
        return;
    findings->count += findings->count < FINDINGS_LIMIT;
    memmove(findings->all + at + 1, findings->all + at,
            (findings->count - 1 - at) * sizeof *finding);
    findings->all[at] = *finding;
}

static uint32_t group_of(const struct context *context, const struct rule *rule, size_t row) {
    return context->is_explained[row] ? NO_GROUP : rule->group(context, row);
}

static void judge_group(struct context *context, const struct rule *rule, uint32_t group,
                        struct findings *findings) {
    for (size_t row = 0; row < context->row_count; row++)
        context->is_chosen[row] = group_of(context, rule, row) == group;
    struct evidence evidence = evidence_gather(context, group);
    if (context->is_out_of_memory)
        return;
    uint32_t method = analysis_sites(context->analysis, NULL)[evidence.site].method;
    struct finding finding = {.rule = rule->name,
                              .nanos = evidence.weight,
                              .site = evidence.site + 1,
                              .method = rule->choose ? context->subject : method,
                              .view = &views[rule->view]};
    if (evidence.weight < (view_is_time(finding.view) ? LEAST_AT_STAKE : 0) ||
        !rule->judge(context, &evidence, &finding))
        return;
    if (ranking_is_uneven(evidence.uneven, evidence.weight))
        finding_say(&finding, " The samples are uneven, so this share is in doubt.");
    evidence_trace_path(context, &finding);
    for (size_t row = 0; row < context->row_count; row++)
        context->is_explained[row] |= context->is_chosen[row];
    keep(findings, &finding);
}

static void apply_to_rows(struct context *context, const struct rule *rule,
                          struct findings *findings) {
    if (rule->choose && (context->subject = rule->choose(context)) == NO_METHOD)
        return;
    struct map groups = {0};
    for (size_t row = 0; row < context->row_count; row++) {
        context->has_subject[row] =
            rule->choose && evidence_has_method(context, row, context->subject);
        uint32_t group = group_of(context, rule, row);
        if (group != NO_GROUP)
            tally_add(context, &groups, group, context->rows[row].amount.weight);
    }
    /* Loops that only seem to wait for something can outweigh the group that is a finding. */
    struct ranked top[4 * FINDINGS_LIMIT];
    size_t count = tally_take_top(&groups, top, sizeof top / sizeof *top);
    for (size_t i = 0; i < count && context_per_second(context, top[i].weight) >= rule->least_rate;
         i++)
        judge_group(context, rule, top[i].number, findings);
}

/* Such a rule is about the whole JVM, which filters on threads and stacks do not narrow. */
static void apply_to_jvms(struct context *context, const struct rule *rule,
                          struct findings *findings) {
    struct selection filters = context->profile->selection;
    filters.range = (struct range){0};
    size_t count;
    const struct jvm *jvms = profile_jvms(context->profile, &count);
    for (uint32_t jvm = 0; jvm < count && !selection_is_narrow(&filters); jvm++) {
        struct finding finding = {.rule = rule->name,
                                  .method = NO_METHOD,
                                  .view = &views[rule->view],
                                  .pid = jvms[jvm].pid};
        if (rule->judge(context, &(struct evidence){.group = jvm}, &finding) &&
            finding.nanos >= LEAST_AT_STAKE)
            keep(findings, &finding);
    }
}

#define ALL_PROGRAMS UINT32_MAX

/* Limits the context to the JVMs of one name, since a build's JVMs have little in common. */
static void choose_program(struct context *context, uint32_t name) {
    size_t count;
    const struct jvm *jvms = profile_jvms(context->profile, &count);
    context->recorded = context->application_cpu = context->busy = 0;
    context->cpu = context->gc_cpu = context->cpu_waits = 0;
    for (size_t i = 0; i < count; i++)
        if (name == ALL_PROGRAMS || jvms[i].name == name)
            context->recorded = saturating_add(context->recorded, jvms[i].recorded_nanos);
    for (size_t row = 0; row < context->row_count; row++) {
        struct row_key key = context->rows[row].key;
        context->is_explained[row] =
            name != ALL_PROGRAMS && profile_jvm_of(context->profile, key)->name != name;
        if (context->is_explained[row])
            continue;
        struct row_facts facts = context->analysis->rows[row];
        uint64_t weight = context->rows[row].amount.weight;
        bool is_running = row_is_running(context, row);
        context->cpu = saturating_add(context->cpu, is_running ? weight : 0);
        context->cpu_waits =
            saturating_add(context->cpu_waits, row_waits_for_cpu(context, row) ? weight : 0);
        context->ends_tasks[context->analysis->latest_thread[key.thread]] |=
            facts.purpose == PURPOSE_IDLE && facts.flags & ROLE_AWAITS_TASK;
        if (row_site_method(context, row) == NO_METHOD) {
            if (is_running && strcmp(profile_name(context->profile, key.vm_tag), "gc") == 0)
                context->gc_cpu = saturating_add(context->gc_cpu, weight);
            continue;
        }
        if (is_running)
            context->application_cpu = saturating_add(context->application_cpu, weight);
        if (is_running || (row_is_blocked(context, row) && facts.purpose == PURPOSE_WORK))
            context->busy = saturating_add(context->busy, weight);
    }
}

static void apply_rules(struct context *context, const struct view *view,
                        struct findings *findings) {
    enum { MOST_PROGRAMS = 8, RULE_COUNT = sizeof rules / sizeof(const struct rule *) };
    size_t count;
    const struct jvm *jvms = profile_jvms(context->profile, &count);
    struct map times = {0};
    struct ranked programs[MOST_PROGRAMS];
    for (size_t i = 0; i < count; i++)
        tally_add(context, &times, jvms[i].name, jvms[i].recorded_nanos);
    count = tally_take_top(&times, programs, MOST_PROGRAMS);
    timing_measure_waits(context);
    for (size_t program = 0; program < count && programs[program].weight >= SHORTEST_RECORDING;
         program++) {
        choose_program(context, programs[program].number);
        for (size_t i = 0; i < RULE_COUNT && !context->is_out_of_memory; i++)
            if (rules[i]->group && (!view || view->activities & rules[i]->activities))
                apply_to_rows(context, rules[i], findings);
    }
    choose_program(context, ALL_PROGRAMS);
    for (size_t i = 0; i < RULE_COUNT && !context->is_out_of_memory; i++)
        if (!rules[i]->group && (!view || view->activities & rules[i]->activities))
            apply_to_jvms(context, rules[i], findings);
}

bool findings_find(struct findings *findings, const struct analysis *analysis,
                   const struct view *view) {
    const struct profile *profile = analysis->profile;
    struct context context = {.analysis = analysis, .profile = profile};
    size_t jvm_count;
    const struct jvm *jvms = profile_jvms(profile, &jvm_count);
    for (size_t i = 0; i < jvm_count; i++)
        context.recorded = saturating_add(context.recorded, jvms[i].recorded_nanos);
    *findings = (struct findings){.count = 0};
    findings->obstacle = profile->imported.activities || profile->untimed
                             ? "a file lacks the times of its samples"
                         : context.recorded < SHORTEST_RECORDING ? "under a second was recorded"
                                                                 : NULL;
    context.rows = profile_rows(profile, &context.row_count);
    /* One place stays free for what else is wrong. */
    findings->count = deadlock_find(&context, findings->all, FINDINGS_LIMIT - 1);
    if (findings->obstacle)
        return true;
    size_t count = context.row_count + 1;
    bool *flags = calloc(3 * count + profile->threads.keys.count, sizeof *flags);
    context.lengths = calloc(count, sizeof *context.lengths);
    context.is_out_of_memory = !flags || !context.lengths;
    if (flags && context.lengths) {
        context.is_explained = flags;
        context.is_chosen = flags + count;
        context.has_subject = flags + 2 * count;
        context.ends_tasks = flags + 3 * count;
        apply_rules(&context, view, findings);
    }
    findings->lacks_collections = context.lacks_collections;
    free(flags);
    free(context.lengths);
    return !context.is_out_of_memory;
}

struct label finding_path(const struct analysis *analysis, const struct finding *finding,
                          size_t skipped) {
    struct label path = {""};
    for (size_t i = skipped; i < finding->path_size; i++)
        path = label_format(
            "%s%s%s", path.text, i > skipped ? " > " : "",
            label_of_line(analysis->profile, finding->path[i].method, finding->path[i].line).text);
    return path;
}
