#include "cli/analysis/findings/deadlock.h"

#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/stack.h"
#include <inttypes.h>

enum { MOST_STEPS_SAID = 3 };

const struct deadlocked_thread *deadlock_member(const struct profile *profile,
                                                const struct finding *finding, uint32_t position) {
    size_t count;
    const struct deadlocked_thread *all = locks_deadlocked(profile, &count);
    struct deadlock_key key = all[finding->deadlock - 1].key;
    for (size_t i = 0; i < count; i++)
        if (all[i].key.cycle == key.cycle && all[i].key.jvm == key.jvm &&
            all[i].key.position == position)
            return &all[i];
    return NULL;
}

struct path_step deadlock_place(const struct analysis *analysis,
                                const struct deadlocked_thread *thread) {
    struct stack stack = {0};
    struct path_step place = {NO_METHOD, 0};
    if (stack_load(&stack, analysis, thread->stack) && stack.site >= 0)
        place = (struct path_step){stack.frames[stack.site].method, stack.frames[stack.site].line};
    stack_free(&stack);
    return place;
}

static bool is_wait_of(const struct context *context, size_t row,
                       const struct deadlocked_thread *thread) {
    struct row_key key = context->rows[row].key;
    const uint32_t *latest = context->analysis->latest_thread;
    if (latest[key.thread] != latest[thread->thread] || !row_is(context, row, OFF_CPU | WITH(LOCK)))
        return false;
    struct site site = analysis_sites(context->analysis, NULL)[context->analysis->rows[row].site];
    struct path_step place = deadlock_place(context->analysis, thread);
    return site.method == place.method && site.line == place.line;
}

bool deadlock_explains(const struct context *context, size_t row) {
    size_t count;
    const struct deadlocked_thread *all = locks_deadlocked(context->profile, &count);
    for (size_t i = 0; i < count; i++)
        if (all[i].is_selected && is_wait_of(context, row, &all[i]))
            return true;
    return false;
}

/* Unmounted virtual threads that wait at one place share their rows. */
static bool is_wait_of_earlier(const struct context *context, size_t row,
                               const struct finding *finding, uint32_t position) {
    while (position-- > 0)
        if (is_wait_of(context, row, deadlock_member(context->profile, finding, position)))
            return true;
    return false;
}

/* Adds the thread's waited time, and gives the finding its site unless it has one. */
static void weigh(const struct context *context, const struct deadlocked_thread *thread,
                  struct finding *finding) {
    for (size_t row = 0; row < context->row_count; row++) {
        if (!row_is(context, row, WITH(LOCK)) || !is_wait_of(context, row, thread) ||
            is_wait_of_earlier(context, row, finding, thread->key.position))
            continue;
        finding->nanos = saturating_add(finding->nanos, context->rows[row].amount.weight);
        if (!finding->site) {
            finding->site = context->analysis->rows[row].site + 1;
            finding->method = row_site_method(context, row);
        }
    }
}

static void say_step(const struct context *context, const struct deadlocked_thread *thread,
                     struct finding *finding) {
    const struct profile *profile = context->profile;
    struct path_step place = deadlock_place(context->analysis, thread);
    finding_say(finding, " \"%.32s\" waits", profile_name(profile, thread->name));
    if (place.method != NO_METHOD)
        finding_say(finding, " at %.50s", label_of_line(profile, place.method, place.line).text);
    finding_say(finding, " for %.50s, which \"%.32s\" holds.",
                locks_short_name(profile, thread->lock), profile_name(profile, thread->owner));
}

static void describe(const struct context *context, uint32_t length, struct finding *finding) {
    finding_say(finding, "Deadlock of %" PRIu32 " threads.", length);
    const struct deadlocked_thread *thread;
    for (uint32_t position = 0;
         position < length && (thread = deadlock_member(context->profile, finding, position));
         position++) {
        if (position < MOST_STEPS_SAID)
            say_step(context, thread, finding);
        weigh(context, thread, finding);
    }
    if (length > MOST_STEPS_SAID)
        finding_say(finding, " --json lists the whole cycle.");
}

size_t deadlock_find(struct context *context, struct finding *findings, size_t most) {
    size_t count, found = 0;
    const struct deadlocked_thread *all = locks_deadlocked(context->profile, &count);
    for (size_t i = 0; i < count && found < most; i++) {
        bool is_new = all[i].is_selected;
        for (size_t k = 0; k < found; k++) {
            struct deadlock_key other = all[findings[k].deadlock - 1].key;
            is_new &= other.cycle != all[i].key.cycle || other.jvm != all[i].key.jvm;
        }
        if (!is_new)
            continue;
        struct finding *finding = &findings[found++];
        *finding =
            (struct finding){.rule = "deadlock",
                             .method = NO_METHOD,
                             .view = &views[VIEW_LOCK],
                             .is_about_all_methods = true,
                             .deadlock = (uint32_t)i + 1,
                             .pid = profile_jvms(context->profile, NULL)[all[i].key.jvm].pid};
        describe(context, all[i].length, finding);
    }
    return found;
}
