/* The rule about waits for a contended lock, which also names the code that held it. */
#include "cli/analysis/findings/deadlock.h"
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/meanwhile.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/analysis/findings/waits.h"
#include "common/lock_class.h"

/* Samples of time have every wait, however short. Without them the option `lock` has to do. */
static uint32_t by_lock_wait(const struct context *context, size_t row) {
    uint8_t wait = context->analysis->rows[row].wait;
    bool is_lock =
        context->profile->activities_kept & (WITH(WAITING) | WITH(IDLE))
            ? waits_is_held_up(context, row) && (wait == WAIT_MONITOR || wait == WAIT_LOCK)
            : row_is(context, row, WITH(LOCK));
    return is_lock && !deadlock_explains(context, row) ? row_site_method(context, row) : NO_GROUP;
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
    uint32_t class = evidence->facts.wait == WAIT_MONITOR
                         ? find_lock_class(context, finding->method)
                         : NO_METHOD;
    struct label cause = name_cause(context->profile, class);
    waits_say(context, evidence, finding, cause.text);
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
