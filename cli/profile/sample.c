#include "cli/profile/sample.h"

#include <string.h>

/* An entry of stack_filter_cache. A stack that is kept has STACK_KEPT plus the number of the stack
 * to use in rows, which differs if stacks are reversed. */
enum { STACK_UNKNOWN, STACK_DROPPED, STACK_KEPT };

bool sample_clip(struct sample *sample, const struct profile *profile) {
    struct range whole = {sample->start, saturating_add(sample->start, sample->span)};
    struct range range = profile->selection.range, part = range_clip(range, whole);
    uint64_t span = part.to - part.from;
    if (span == sample->span)
        return sample->start >= range.from && (!range.to || sample->start < range.to);
    struct amount *amount = &sample->amount;
    amount->weight = saturating_scale(amount->weight, span, sample->span);
    amount->uncounted = saturating_scale(amount->uncounted, span, sample->span);
    /* An event, such as a wait for a lock, counts once however little of it is in the range. */
    if (1U << sample->key.activity & THREAD_TIME)
        amount->counted = saturating_scale(amount->counted, span, sample->span);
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

static uint32_t filter_stack(struct profile *profile, uint32_t stack) {
    struct buffer *stack_filter_cache = &profile->stack_filter_cache;
    size_t needed = (stack + (size_t)1) * sizeof(uint32_t);
    if (needed > stack_filter_cache->size &&
        buffer_reserve(stack_filter_cache, needed - stack_filter_cache->size)) {
        memset(stack_filter_cache->data + stack_filter_cache->size, STACK_UNKNOWN,
               needed - stack_filter_cache->size);
        stack_filter_cache->size = needed;
    }
    if (profile_failed(profile))
        return STACK_DROPPED;
    uint32_t *result = (uint32_t *)stack_filter_cache->data + stack;
    if (*result == STACK_UNKNOWN && !is_selected(profile, stack))
        *result = STACK_DROPPED;
    else if (*result == STACK_UNKNOWN)
        *result =
            STACK_KEPT + (profile->is_reversed ? profile_add_reversed(profile, stack) : stack);
    return *result;
}

bool sample_select(struct sample *sample, struct profile *profile) {
    if (!profile->is_reversed && !profile->selection.includes.count &&
        !profile->selection.excludes.count)
        return true;
    uint32_t result = filter_stack(profile, sample->key.stack);
    sample->key.stack = result - STACK_KEPT;
    return result != STACK_DROPPED;
}

static void add_foreign(const struct sample *sample, struct profile *profile) {
    struct amount amount = sample->amount;
    profile->foreign_samples = saturating_add(profile->foreign_samples, amount.counted);
    profile->untimed = saturating_add(profile->untimed, amount.weight ? 0 : amount.counted);
    profile->activities_foreign |= 1U << sample->key.activity;
    struct bounds *bounds = &profile->foreign_intervals[sample->key.activity];
    bounds->smallest = min_nonzero(bounds->smallest, sample->interval);
    bounds->largest = sample->interval > bounds->largest ? sample->interval : bounds->largest;
}

void sample_add(const struct sample *sample, struct profile *profile) {
    struct row row = {.key = sample->key};
    struct amount amount = sample->amount;
    uint32_t number = keyed_add(&profile->rows, &row.key, sizeof row.key, &row, sizeof row);
    if (!keyed_failed(&profile->rows)) {
        struct row *sum = (struct row *)profile->rows.rows.data + number;
        uint64_t end = saturating_add(sample->start, sample->span);
        amount_add(&sum->amount, amount);
        sum->end = end > sum->end ? end : sum->end;
    }
    amount_add(&profile->total, amount);
    struct activity_sum *part = &profile->parts[profile->side][row.key.activity];
    part->weight = saturating_add(part->weight, amount.weight);
    uint64_t samples = amount.counted ? amount.counted : sample->is_imported ? sample->samples : 1;
    /* Rounding can leave the sums of a short profile with no samples at all. */
    samples = samples || part->samples ? samples : 1;
    part->samples = saturating_add(part->samples, samples);
    part->variance += (double)amount.weight * (double)sample->tick_weight;
    profile->own_events =
        saturating_add(profile->own_events, amount.counted || sample->is_continued ? 0 : samples);
    if ((amount.counted || sample->is_imported) && 1U << row.key.activity & THREAD_TIME)
        add_foreign(sample, profile);
    profile->activities_kept |= 1U << row.key.activity;
    uint64_t micros = sample->wait_length / 1000 + (sample->wait_length % 1000 > 0);
    struct timeline_sample timed = {number,
                                    micros < UINT32_MAX ? (uint32_t)micros : UINT32_MAX,
                                    sample->start,
                                    sample->span,
                                    sample->trace_key,
                                    amount};
    if (profile->timeline && !sample->is_imported)
        fwrite(&timed, sizeof timed, 1, profile->timeline);
}

bool timeline_rewind(const struct profile *profile) {
    return fflush(profile->timeline) == 0 && !ferror(profile->timeline) &&
           fseek(profile->timeline, 0, SEEK_SET) == 0;
}

bool timeline_next(const struct profile *profile, struct timeline_sample *timed) {
    return fread(timed, sizeof *timed, 1, profile->timeline) == 1;
}
