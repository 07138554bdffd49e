/* The rule about a timed method of which a few calls take far longer than the rest. */
#include "cli/analysis/findings/evidence.h"
#include "cli/analysis/findings/phrases.h"
#include "cli/profile/latency.h"
#include "cli/profile/sample.h"
#include "cli/profile/timeline_events.h"
#include "common/units.h"

/* A slow call takes this long, and TIMES_MEDIAN times the median. */
#define SHORTEST_SLOW (20 * MILLISECOND)
enum { TIMES_MEDIAN = 10, LEAST_CALLS = 20, LEAST_SLOW_CALLS = 3, CANDIDATES = 8 };

struct tail {
    uint64_t median, threshold, calls, nanos;
};

/* All zeros, unless the slow calls have a quarter of the method's time. */
static struct tail tail_of(const struct latency *latency) {
    struct tail tail = {.median = latency_percentile(latency, 50)};
    tail.threshold = (tail.median * TIMES_MEDIAN + MILLISECOND - 1) / MILLISECOND * MILLISECOND;
    tail.threshold = tail.threshold > SHORTEST_SLOW ? tail.threshold : SHORTEST_SLOW;
    size_t count;
    const struct histogram_bin *bins = histogram_bins(&latency->histogram, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t middle = histogram_middle(bins[i].bucket);
        if (middle < tail.threshold)
            continue;
        tail.calls = saturating_add(tail.calls, bins[i].count);
        tail.nanos = saturating_add(tail.nanos, saturating_scale(middle, bins[i].count, 1));
    }
    tail.nanos = tail.nanos < latency->nanos ? tail.nanos : latency->nanos;
    bool stands_out = tail.median && latency->calls >= LEAST_CALLS &&
                      tail.calls >= LEAST_SLOW_CALLS && tail.nanos >= latency->nanos / 4;
    return stands_out ? tail : (struct tail){0};
}

/* Rows tell virtual threads apart only in some profiles. Elsewhere this is the carrier's key. */
static uint64_t thread_key(const struct context *context, uint32_t thread, uint32_t mounted) {
    return mounted ? (uint64_t)mounted << 32 : context->analysis->latest_thread[thread];
}

/* Adds to `sites` the time of the chosen rows within the method's slow scopes. Returns that time,
 * or 0 if it is too little of the tail to go by. */
static uint64_t tally_in_scopes(struct context *context, uint32_t method, struct tail tail,
                                struct map *sites) {
    const struct profile *profile = context->profile;
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    struct buffer index = {0};
    for (size_t i = 0; i < timeline_scope_count(profile); i++)
        if (scopes[i].method == method + 1 &&
            scopes[i].time.to - scopes[i].time.from >= tail.threshold)
            slow_index_add(&index, thread_key(context, scopes[i].thread, scopes[i].mounted),
                           scopes[i].time);
    slow_index_sort(&index);
    uint64_t sum = 0;
    bool has_times = index.size && profile->timeline && timeline_rewind(profile);
    for (struct timeline_sample timed; has_times && timeline_next(profile, &timed);) {
        if (timed.row >= context->row_count || !context->is_chosen[timed.row])
            continue;
        struct row_key key = context->rows[timed.row].key;
        struct range time = {timed.start, saturating_add(timed.start, timed.span)};
        uint64_t weight =
            slow_index_part(&index, thread_key(context, key.thread, key.mounted), time,
                            timed.wait_micros * (uint64_t)MICROSECOND, timed.amount.weight);
        tally_add(context, sites, context->analysis->rows[timed.row].site, weight);
        sum = saturating_add(sum, weight);
    }
    context->is_out_of_memory |= index.failed;
    buffer_free(&index);
    return sum >= tail.nanos / 2 ? sum : 0;
}

/* Rows may not tell these threads apart, but --slower-than does. */
static bool has_virtual_scope(const struct profile *profile, uint32_t method) {
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    for (size_t i = 0; i < timeline_scope_count(profile); i++)
        if (scopes[i].method == method + 1 && scopes[i].virtual_name)
            return true;
    return false;
}

/* The site with the most time in waits that each make a call slow. */
static struct ranked find_long_waits(struct context *context, struct tail tail) {
    struct map sites = {0};
    struct ranked site = {0};
    for (size_t row = 0; row < context->row_count; row++) {
        struct wait_lengths lengths = context->lengths[row];
        if (context->is_chosen[row] &&
            lengths.sum >= (double)lengths.lengthy * (double)tail.threshold)
            tally_add(context, &sites, context->analysis->rows[row].site, lengths.lengthy);
    }
    tally_take_top(&sites, &site, 1);
    return site;
}

/* Chooses the rows of the method's time. Returns false if it mostly waits for work. */
static bool choose_rows(struct context *context, uint32_t method, struct map *sites,
                        uint64_t *sampled) {
    uint64_t idle = 0;
    for (size_t row = 0; row < context->row_count; row++) {
        context->is_chosen[row] =
            row_is(context, row, THREAD_TIME) && evidence_has_method(context, row, method);
        uint64_t weight = context->is_chosen[row] ? context->rows[row].amount.weight : 0;
        tally_add(context, sites, context->analysis->rows[row].site, weight);
        *sampled = saturating_add(*sampled, weight);
        idle = saturating_add(idle, analysis_is_idle(context->analysis, row) ? weight : 0);
    }
    return idle <= *sampled / 2;
}

/* Without slow scopes, a site is known to be in the slow calls only if its waits are long, or if
 * the other calls are too short to hold half of its time. */
static void say_where(struct context *context, const struct latency *latency, struct tail tail,
                      struct ranked of_all, uint64_t sampled, struct finding *finding) {
    struct map sites = {0};
    struct ranked site = {0};
    uint64_t in_scopes = tally_in_scopes(context, latency->method, tail, &sites);
    tally_take_top(&sites, &site, 1);
    if (in_scopes || has_virtual_scope(context->profile, latency->method))
        finding->slower_than = tail.threshold > context->profile->slow_threshold
                                   ? tail.threshold
                                   : context->profile->slow_threshold;
    if (in_scopes) {
        finding_say(finding, " They spent %s of that at %s.",
                    phrase_share(site.weight, in_scopes).text,
                    label_of_site(context->analysis, site.number).text);
    } else if (of_all.weight / 2 > latency->nanos - tail.nanos && sampled >= latency->nanos / 2) {
        site = of_all;
        finding_say(finding, " Of all its time, %s was at %s.",
                    phrase_share(site.weight, sampled).text,
                    label_of_site(context->analysis, site.number).text);
    } else if ((site = find_long_waits(context, tail)).weight >= tail.nanos / 2) {
        finding_say(finding, " Most of that was at %s.",
                    label_of_site(context->analysis, site.number).text);
    } else {
        if (!finding->slower_than)
            finding_say(finding, " The options slow=%s,wait=10ms would show where.",
                        units_format_duration((int64_t)tail.threshold).text);
        return;
    }
    finding->site = site.number + 1;
    evidence_trace_path(context, finding);
}

static bool describe(struct context *context, const struct latency *latency,
                     struct finding *finding) {
    struct map sites = {0};
    struct ranked of_all = {0};
    uint64_t sampled = 0;
    bool is_work = choose_rows(context, latency->method, &sites, &sampled);
    tally_take_top(&sites, &of_all, 1);
    struct tail tail = tail_of(latency);
    if (!is_work || !tail.calls)
        return false;
    finding->nanos = tail.nanos;
    finding->method = latency->method;
    finding_say(finding,
                "%s has a median of %s, but %s of its %s calls took over %s: %s each on average, "
                "and %s of its time.",
                label_of_method(context->profile, latency->method).text,
                humanize_time(tail.median).text, humanize_count(tail.calls).text,
                humanize_count(latency->calls).text, humanize_time(tail.threshold).text,
                humanize_time(tail.nanos / tail.calls).text,
                phrase_share(tail.nanos, latency->nanos).text);
    say_where(context, latency, tail, of_all, sampled, finding);
    return true;
}

/* The calls of all JVMs are added up, so only the first JVM is judged. */
static bool judge_tail(struct context *context, const struct evidence *evidence,
                       struct finding *finding) {
    size_t count;
    const struct latency *rows = latency_rows(context->profile, &count);
    struct map tails = {0};
    struct ranked top[CANDIDATES];
    for (uint32_t i = 0; evidence->group == 0 && i < count; i++)
        tally_add(context, &tails, i, tail_of(&rows[i]).nanos);
    count = tally_take_top(&tails, top, CANDIDATES);
    for (size_t i = 0; i < count; i++)
        if (describe(context, &rows[top[i].number], finding))
            return true;
    return false;
}

const struct rule tail_rule = {"slow-calls", THREAD_TIME, VIEW_WALL, .judge = judge_tail};
