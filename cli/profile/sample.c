#include "cli/profile/sample.h"

#include <string.h>

/* A stack's fate is one of these, or FATE_KEPT plus the stack that stands for it in rows. */
enum { FATE_UNKNOWN, FATE_DROPPED, FATE_KEPT };

bool sample_clip(struct sample *sample, const struct profile *profile) {
    struct range whole = {sample->start, add_capped(sample->start, sample->span)};
    struct range range = profile->selection.range, part = range_clip(range, whole);
    uint64_t span = part.to - part.from;
    if (span == sample->span)
        return sample->start >= range.from && (!range.to || sample->start < range.to);
    struct amount *amount = &sample->amount;
    amount->weight = scale_capped(amount->weight, span, sample->span);
    amount->uncounted = scale_capped(amount->uncounted, span, sample->span);
    /* A wait for a lock is one wait, however little of it is in the range. */
    if (sample->key.activity != ACTIVITY_LOCK)
        amount->counted = scale_capped(amount->counted, span, sample->span);
    sample->start = part.from;
    sample->span = span;
    return span && (amount->counted || amount->uncounted);
}

static bool is_selected(const struct profile *profile, uint32_t stack) {
    const struct method *methods = profile_methods(profile, NULL);
    const struct frame *frames = profile_frames(profile, NULL);
    uint32_t matches = profile->selection.includes.count ? 0 : MATCHES_INCLUDE;
    struct stack_walk walk = profile_walk(profile, stack);
    for (uint32_t frame; stack_next(&walk, &frame);)
        matches |= methods[frames[frame].method].matches | frames[frame].matches;
    return matches == MATCHES_INCLUDE;
}

static uint32_t fate_of(struct profile *profile, uint32_t stack) {
    struct buffer *fates = &profile->fates;
    size_t needed = (stack + (size_t)1) * sizeof(uint32_t);
    if (needed > fates->size && buffer_reserve(fates, needed - fates->size)) {
        memset(fates->data + fates->size, FATE_UNKNOWN, needed - fates->size);
        fates->size = needed;
    }
    if (profile_failed(profile))
        return FATE_DROPPED;
    uint32_t *fate = (uint32_t *)fates->data + stack;
    if (*fate == FATE_UNKNOWN && !is_selected(profile, stack))
        *fate = FATE_DROPPED;
    else if (*fate == FATE_UNKNOWN)
        *fate = FATE_KEPT + (profile->is_reversed ? profile_add_reversed(profile, stack) : stack);
    return *fate;
}

bool sample_select(struct sample *sample, struct profile *profile) {
    if (!profile->is_reversed && !profile->selection.includes.count &&
        !profile->selection.excludes.count)
        return true;
    uint32_t fate = fate_of(profile, sample->key.stack);
    sample->key.stack = fate - FATE_KEPT;
    return fate != FATE_DROPPED;
}

static void add_borrowed(const struct sample *sample, struct profile *profile) {
    struct amount amount = sample->amount;
    profile->borrowed = add_capped(profile->borrowed, amount.counted);
    profile->untimed = add_capped(profile->untimed, amount.weight ? 0 : amount.counted);
    struct bounds *bounds = &profile->borrowed_intervals[sample->key.activity];
    bounds->smallest = least_known(bounds->smallest, sample->interval);
    bounds->largest = sample->interval > bounds->largest ? sample->interval : bounds->largest;
}

void sample_add(const struct sample *sample, struct profile *profile) {
    struct row row = {.key = sample->key};
    struct amount amount = sample->amount;
    uint32_t number = keyed_add(&profile->rows, &row.key, sizeof row.key, &row, sizeof row);
    if (!keyed_failed(&profile->rows))
        amount_add(&((struct row *)profile->rows.rows.data)[number].amount, amount);
    amount_add(&profile->total, amount);
    struct part *part = &profile->parts[profile->side][row.key.activity];
    part->weight = add_capped(part->weight, amount.weight);
    part->samples = add_capped(part->samples, amount.counted ? amount.counted : 1);
    part->variance += (double)amount.weight * (double)sample->grain;
    profile->own_events += amount.counted == 0;
    if (amount.counted && 1U << row.key.activity & THREAD_TIME)
        add_borrowed(sample, profile);
    profile->activities_kept |= 1U << row.key.activity;
    struct timed timed = {number, sample->start, sample->span, amount};
    if (profile->timeline)
        fwrite(&timed, sizeof timed, 1, profile->timeline);
}

bool timeline_rewind(const struct profile *profile) {
    return fflush(profile->timeline) == 0 && !ferror(profile->timeline) &&
           fseek(profile->timeline, 0, SEEK_SET) == 0;
}

bool timeline_next(const struct profile *profile, struct timed *timed) {
    return fread(timed, sizeof *timed, 1, profile->timeline) == 1;
}
