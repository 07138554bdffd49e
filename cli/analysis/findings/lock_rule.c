/* The rule about waits for a contended lock, which also names the code that held it. */
#include "cli/analysis/findings/deadlock.h"
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/meanwhile.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/waits.h"
#include "common/lock_class.h"

/* Added to the group of a method's waits to get a lock back, which are judged by themselves. */
#define REENTRY_GROUP (UINT32_C(1) << 31)

/* Whether the row is in Object.wait or Condition.await. */
static bool is_in_wait_for_signal(const struct context *context, size_t row) {
    const struct frame *frames = profile_frames(context->profile, NULL);
    struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
    for (uint32_t frame; stack_pop(&walk, &frame);) {
        uint8_t wait = context->analysis->methods[frames[frame].method].role.wait;
        if (wait == WAIT_OBJECT || wait == WAIT_CONDITION)
            return true;
    }
    return false;
}

static bool is_time_at_lock(const struct context *context, size_t row) {
    uint8_t wait = context->analysis->rows[row].wait;
    return waits_is_held_up(context, row) && (wait == WAIT_MONITOR || wait == WAIT_LOCK);
}

/* Samples of time have every wait, however short. Without them the option `lock` has to do. It is
 * also needed for a thread that wants its lock back, which in those still waits for its signal. */
static uint32_t by_lock_wait(const struct context *context, size_t row) {
    bool has_time = context->profile->activities_kept & (WITH(WAITING) | WITH(IDLE));
    bool is_event = row_is(context, row, WITH(LOCK));
    bool is_reentry = has_time && is_event && is_in_wait_for_signal(context, row);
    bool is_lock = has_time ? is_reentry || is_time_at_lock(context, row) : is_event;
    if (!is_lock || deadlock_explains(context, row))
        return NO_GROUP;
    return row_site_method(context, row) | (is_reentry ? REENTRY_GROUP : 0);
}

/* The samples of time do show it for a virtual thread, and after a wait that has timed out. */
static uint64_t reentries_in_time(const struct context *context, uint32_t method) {
    uint64_t sum = 0;
    for (size_t row = 0; row < context->row_count; row++)
        if (row_site_method(context, row) == method && is_time_at_lock(context, row) &&
            is_in_wait_for_signal(context, row))
            sum = saturating_add(sum, context->rows[row].amount.weight);
    return sum;
}

/* The class of the lock that the method waited for most, if the option `lock` was on. */
static uint32_t find_lock_class(struct context *context, uint32_t method) {
    const struct frame *frames = profile_frames(context->profile, NULL);
    struct map classes = {0};
    for (size_t row = 0; row < context->row_count; row++) {
        struct stack_walk walk = profile_walk(context->profile, context->rows[row].key.stack);
        uint32_t leaf;
        if (row_is(context, row, WITH(LOCK)) && row_site_method(context, row) == method &&
            stack_pop(&walk, &leaf) && profile_frame_kind(context->profile, leaf) == KIND_CLASS)
            tally_add(context, &classes, frames[leaf].method, context->rows[row].amount.weight);
    }
    struct ranked top;
    return tally_take_top(&classes, &top, 1) ? top.number : NO_METHOD;
}

/* Sums the blame for the locks that the method waited for: by the owners' methods, or if `holder`
 * is one, by its sites. Returns all of that blame, with what no method has. */
static uint64_t tally_blame(struct context *context, const struct map *locks, uint32_t holder,
                            struct map *tally) {
    uint64_t total = 0;
    for (size_t row = 0; row < context->row_count; row++) {
        const struct row *blamed = &context->rows[row];
        if (!row_is(context, row, WITH(BLAME)) || !map_get(locks, blamed->key.lock))
            continue;
        uint32_t method = row_site_method(context, row);
        total = saturating_add(total, blamed->amount.weight);
        if (method != NO_METHOD && (holder == NO_METHOD || method == holder))
            tally_add(context, tally,
                      holder == NO_METHOD ? method : context->analysis->rows[row].site,
                      blamed->amount.weight);
    }
    return total;
}

/* Returns false if the recording names no owner for a tenth of the time. */
static bool say_holder(struct context *context, struct finding *finding) {
    struct map locks = {0}, tally = {0};
    for (size_t row = 0; row < context->row_count; row++)
        if (row_is(context, row, WITH(LOCK)) && context->rows[row].key.lock &&
            row_site_method(context, row) == finding->method)
            tally_add(context, &locks, context->rows[row].key.lock, 1);
    struct ranked method = {0}, site = {0};
    uint64_t total = tally_blame(context, &locks, NO_METHOD, &tally);
    if (tally_take_top(&tally, &method, 1) && method.weight >= total / 10)
        tally_blame(context, &locks, method.number, &tally);
    map_free(&locks);
    if (!tally_take_top(&tally, &site, 1))
        return false;
    bool is_one_site = site.weight >= method.weight / 10 * 9;
    finding_say(finding, " For %s of that time they were held up by %s.",
                phrase_share(is_one_site ? site.weight : method.weight, total).text,
                is_one_site ? label_of_site(context->analysis, site.number).text
                            : label_of_method(context->profile, method.number).text);
    finding->holder_site = site.number + 1;
    finding->view = &views[VIEW_BLAME];
    finding->is_about_all_methods = true;
    return true;
}

static struct label name_cause(const struct profile *profile, uint32_t class) {
    if (class == NO_METHOD)
        return label_format(" for a contended lock");
    struct label name = label_of_method(profile, class);
    return strstr(name.text, LOCK_CLASS_SUFFIX)
               ? label_format(" for the lock of %.80s", name.text)
               : label_format(" for a lock of class %.80s", name.text);
}

static bool judge_lock(struct context *context, const struct evidence *evidence,
                       struct finding *finding) {
    bool is_reentry = evidence->group & REENTRY_GROUP;
    if (is_reentry && reentries_in_time(context, finding->method) > evidence->weight / 2)
        return false;
    uint32_t class = evidence->facts.wait == WAIT_MONITOR
                         ? find_lock_class(context, finding->method)
                         : NO_METHOD;
    struct label cause = name_cause(context->profile, class);
    waits_say(context, evidence, finding, is_reentry ? " to get a lock back" : cause.text);
    if (!evidence->blocked)
        finding->view = &views[VIEW_LOCK];
    if (!say_holder(context, finding))
        finding_say_meanwhile(context, evidence, finding);
    return !is_symptom_of_shortage(context, evidence);
}

const struct rule lock_rule = {"contended-lock",
                               WITH(WAITING) | WITH(IDLE) | WITH(LOCK) | WITH(BLAME),
                               VIEW_WALL,
                               .group = by_lock_wait,
                               .least_rate = 0.25e9,
                               judge_lock};
