#include "cli/profile/comparison.h"

#include "cli/base/errors.h"
#include "cli/profile/ranking.h"
#include <math.h>
#include <stdlib.h>

static const double DEVIATIONS = 3;

const char *const normalize_names[] = {
    [NORMALIZE_SHARE] = "share", [NORMALIZE_DURATION] = "duration", [NORMALIZE_NONE] = "none"};

/* Finds or adds the change for a frame in a group. latest[frame] is the index of the frame's newest
 * change, plus one. That suffices because the lines of a group are adjacent. */
static struct change *change_for(struct buffer *changes, uint32_t *latest, uint32_t group,
                                 uint32_t frame) {
    struct change *all = (struct change *)changes->data;
    if (!latest[frame] || all[latest[frame] - 1].group != group) {
        buffer_append(changes, &(struct change){.group = group, .frame = frame}, sizeof *all);
        latest[frame] = (uint32_t)(changes->size / sizeof *all);
    }
    return changes->failed ? NULL : (struct change *)changes->data + latest[frame] - 1;
}

static void add(struct measure *measure, enum side side, uint64_t weight) {
    measure->weights[side] = saturating_add(measure->weights[side], weight);
}

/* Maps each frame to the first with the same name. A format may have made the profile keep lines or
 * frame types, which a comparison ignores. */
static uint32_t *merge_frames(const struct profile *profile) {
    size_t count = profile->frames.keys.count;
    uint32_t *same = calloc(count + 1, sizeof *same);
    struct keyed_table names = {0};
    struct buffer key = {0};
    for (uint32_t frame = 0; same && frame < count && !keyed_failed(&names); frame++) {
        size_t size;
        const char *name = profile_frame_name(profile, frame, &size);
        buffer_clear(&key);
        buffer_append(&key, name, size + 1);
        for (size_t i = 0; i < key.size; i++) /* As collapsed stacks have it. */
            key.data[i] = key.data[i] == ';' ? ':' : key.data[i];
        uint32_t number =
            keyed_add(&names, key.failed ? name : (char *)key.data, size, &frame, sizeof frame);
        same[frame] = keyed_failed(&names) ? frame : ((const uint32_t *)names.rows.data)[number];
    }
    keyed_free(&names);
    buffer_free(&key);
    return same;
}

static bool add_lines(struct comparison *comparison, const struct folded_lines *lines) {
    const struct profile *profile = lines->profile;
    uint32_t *latest = calloc(profile->frames.keys.count + (size_t)1, sizeof *latest);
    uint32_t *same = merge_frames(profile);
    struct buffer changes = {.failed = !latest || !same};
    for (size_t i = 0; i < lines->count && latest && same && !changes.failed; i++) {
        const struct folded_line *line = &lines->all[i];
        struct row_key key = profile_rows(profile, NULL)[line->row].key;
        if (!(1U << key.activity & profile->selection.view->activities))
            continue;
        enum side side = profile_jvm_of(profile, key)->side;
        comparison->totals[side] = saturating_add(comparison->totals[side], line->weight);
        struct stack_walk walk = profile_walk(profile, line->stack);
        bool is_uneven = profile_is_uneven(profile, line->stack);
        if (is_uneven) /* The marker is no method that could have got slower. */
            stack_next(&walk, &(uint32_t){0});
        struct change *change = NULL;
        for (uint32_t frame; stack_next(&walk, &frame) &&
                             (change = change_for(&changes, latest, line->group, same[frame]));) {
            if (change->line != i + 1)
                add(&change->total, side, line->weight);
            if (change->line != i + 1 && is_uneven)
                change->uneven[side] = saturating_add(change->uneven[side], line->weight);
            change->line = i + 1;
        }
        if (change)
            add(&change->self, side, line->weight);
    }
    free(latest);
    free(same);
    comparison->changes = (struct change *)changes.data;
    comparison->count = changes.size / sizeof(struct change);
    return !changes.failed;
}

double comparison_variance(const struct profile *profile, enum side side, unsigned activities) {
    double weight = 0, variance = 0, count = 0;
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++) {
        const struct activity_sum *part = &profile->parts[side][activity];
        if (1U << activity & activities) {
            weight += (double)part->weight;
            variance += part->variance;
            count += (double)part->samples;
        }
    }
    return weight > 0 && !profile->untimed ? variance / weight / weight : 1 / count;
}

/* The samples of a method follow a binomial distribution if the side's total is fixed (--normalize
 * share), and otherwise a Poisson distribution. Each side gets one extra sample, so that a method
 * with none still has some error. viewer/change.js does the same for what a page has selected. */
static void compute_change(struct measure *measure, const struct comparison *comparison,
                           double growth, const double variances[SIDE_COUNT]) {
    double variance = 0, shares[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        double share = (double)measure->weights[side] / (double)comparison->totals[side];
        double spread = comparison->normalize == NORMALIZE_SHARE ? share * (1 - share) : share;
        double scale = side == SIDE_AFTER ? growth : 1;
        variance += (spread + variances[side]) * variances[side] * scale * scale;
        shares[side] = share * scale;
    }
    measure->change = 100 * (shares[SIDE_AFTER] - shares[SIDE_BEFORE]);
    measure->error = 100 * DEVIATIONS * sqrt(variance);
}

/* Whether the side's samples have a time or a size, and not only a count. */
static bool has_weights(const struct profile *profile, enum side side) {
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        if (1U << activity & profile->selection.view->activities &&
            profile->parts[side][activity].weight)
            return true;
    return false;
}

bool comparison_build(struct comparison *comparison, const struct folded_lines *lines,
                      struct error *err) {
    const struct profile *profile = lines->profile;
    if (!add_lines(comparison, lines))
        return error_out_of_memory(err);
    size_t count;
    const struct jvm *jvms = profile_jvms(profile, &count);
    uint64_t *nanos = comparison->recorded_nanos, *totals = comparison->totals;
    for (size_t i = 0; i < count; i++)
        nanos[jvms[i].side] = saturating_add(nanos[jvms[i].side], jvms[i].recorded_nanos);
    double variances[SIDE_COUNT];
    for (int side = SIDE_COUNT; side-- > 0;) {
        if (!totals[side])
            return error_set(err,
                             "%s: has no samples to compare in the %s view; check the view and "
                             "the filters with sampler report",
                             comparison->names[side], profile->selection.view->name);
        if (comparison->normalize != NORMALIZE_SHARE && profile->imported.unweighed &&
            !has_weights(profile, (enum side)side) && has_weights(profile, (enum side) !side))
            return error_set(err,
                             "%s: has only counts, which have no unit in common with %s; use "
                             "--normalize share",
                             comparison->names[side], comparison->names[!side]);
        if (!nanos[side] && comparison->normalize == NORMALIZE_DURATION)
            return error_set(err, "%s: does not say how long it lasted; use --normalize share",
                             comparison->names[side]);
        variances[side] =
            comparison_variance(profile, (enum side)side, profile->selection.view->activities);
    }
    double growth = (double)totals[SIDE_AFTER] / (double)totals[SIDE_BEFORE];
    if (comparison->normalize == NORMALIZE_SHARE)
        growth = 1;
    else if (comparison->normalize == NORMALIZE_DURATION)
        growth *= (double)nanos[SIDE_BEFORE] / (double)nanos[SIDE_AFTER];
    for (size_t i = 0; i < comparison->count; i++) {
        compute_change(&comparison->changes[i].self, comparison, growth, variances);
        compute_change(&comparison->changes[i].total, comparison, growth, variances);
    }
    return true;
}

/* Among equal changes, growth comes first, and then the larger change in self time. */
static int by_change(const void *left, const void *right, void *by_self) {
    const struct change *a = left, *b = right;
    double first = by_self ? a->self.change : a->total.change,
           second = by_self ? b->self.change : b->total.change;
    const double keys[][2] = {{round(fabs(first) * 1e6), round(fabs(second) * 1e6)},
                              {first > 0, second > 0},
                              {fabs(a->self.change), fabs(b->self.change)},
                              {b->group, a->group},
                              {b->frame, a->frame}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? 1 : -1;
    return 0;
}

bool comparison_is_uneven(const struct change *change) {
    return ranking_is_uneven(change->uneven[SIDE_BEFORE], change->total.weights[SIDE_BEFORE]) ||
           ranking_is_uneven(change->uneven[SIDE_AFTER], change->total.weights[SIDE_AFTER]);
}

void comparison_rank(const struct comparison *comparison, bool by_self) {
    qsort_r(comparison->changes, comparison->count, sizeof *comparison->changes, by_change,
            by_self ? &by_self : NULL);
}
