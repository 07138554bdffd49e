#include "cli/profile/timeline_events.h"

#include "common/hash.h"
#include <stdlib.h>

/* A scope wraps another if it lasts longer by no more than 1/WRAP_DIVISOR. */
enum { WRAP_DIVISOR = 16 };

struct slow_interval {
    uint64_t key;
    struct range time;
};

bool timeline_is_in_range(const struct profile *profile, struct range time) {
    struct range range = profile->selection.range;
    return (time.to > range.from || time.from >= range.from) && (!range.to || time.from < range.to);
}

void timeline_keep(struct profile *profile, struct buffer *list, const void *item, size_t size) {
    if (list->size / size < TIMELINE_EVENT_LIMIT)
        buffer_append(list, item, size);
    else
        profile->has_too_many_events = true;
}

/* Whether both are one piece of work: they take the same time, and `inner` adds a span or a tag
 * without replacing the tag or the trace of `outer`. A call is one with a scope of the API, and
 * with a call of the same method. */
static bool wraps(const struct slow_scope *outer, const struct slow_scope *inner) {
    uint64_t nanos = outer->time.to - outer->time.from;
    return outer->time.from <= inner->time.from && inner->time.to <= outer->time.to &&
           inner->time.to - inner->time.from >= nanos - nanos / WRAP_DIVISOR && outer->count <= 1 &&
           inner->count <= 1 &&
           (outer->tag != inner->tag || outer->ids != inner->ids || outer->method ||
            inner->method) &&
           (!outer->method || !inner->method || outer->method == inner->method) &&
           (!outer->tag || outer->tag == inner->tag) &&
           (!outer->trace_key || outer->trace_key == inner->trace_key);
}

/* Scopes are recorded as they end, so the one that a scope wraps is its thread's latest. */
static void keep_scope(struct profile *profile, const struct slow_scope *scope) {
    uint64_t latest = map_get(&profile->latest_scopes, scope->owner_key);
    struct slow_scope *inner =
        latest ? (struct slow_scope *)profile->scopes.data + latest - 1 : NULL;
    if (inner && wraps(scope, inner)) {
        inner->time = scope->time;
        inner->method = scope->method ? scope->method : inner->method;
        return;
    }
    size_t count = timeline_scope_count(profile);
    timeline_keep(profile, &profile->scopes, scope, sizeof *scope);
    if (timeline_scope_count(profile) > count)
        profile->scopes.failed |= !map_put(&profile->latest_scopes, scope->owner_key, count + 1);
}

bool timeline_add_scope(struct profile *profile, struct slow_scope scope) {
    if (!timeline_is_in_range(profile, scope.time) ||
        scope.time.to - scope.time.from < profile->selection.slower_than)
        return false;
    if (profile->keeps & KEEP_SCOPES)
        keep_scope(profile, &scope);
    return true;
}

bool timeline_add_pause(struct profile *profile, struct jvm_range pause) {
    if (!timeline_is_in_range(profile, pause.time))
        return false;
    uint64_t nanos = pause.time.to - pause.time.from;
    profile->paused.count++;
    profile->paused.nanos = saturating_add(profile->paused.nanos, nanos);
    if (nanos > profile->paused.longest)
        profile->paused.longest = nanos;
    if (profile->timeline)
        timeline_keep(profile, &profile->pauses, &pause, sizeof pause);
    return true;
}

static void keep_counted_time(struct profile *profile, struct jvm_range chunk) {
    struct buffer *list = &profile->counted_times;
    const struct jvm_range *last =
        list->size ? (const struct jvm_range *)(list->data + list->size) - 1 : NULL;
    if (!last || last->jvm != chunk.jvm || last->time.from != chunk.time.from)
        timeline_keep(profile, list, &chunk, sizeof chunk);
}

/* A value from before the selected range is kept, because it holds until the next reading. */
bool timeline_add_counter(struct profile *profile, struct series latest, struct range chunk) {
    struct range until_end = {0, profile->selection.range.to};
    if (profile->timeline)
        keep_counted_time(profile, (struct jvm_range){latest.jvm, range_clip(until_end, chunk)});
    if (until_end.to && latest.time >= until_end.to)
        return false;
    const uint32_t key[] = {latest.jvm, latest.name};
    uint32_t before = profile->series.keys.count;
    uint32_t number = keyed_add(&profile->series, key, sizeof key, &latest, sizeof latest);
    if (keyed_failed(&profile->series))
        return false;
    struct series *known = (struct series *)profile->series.rows.data + number;
    /* Each chunk repeats every value, so only changes become points. Files can be out of order. */
    if (profile->timeline && !latest.text &&
        (number == before || known->value != latest.value || latest.time < known->time))
        timeline_keep(profile, &profile->points, &(struct point){number, latest.value, latest.time},
                      sizeof(struct point));
    if (latest.time >= known->time)
        *known = latest;
    return true;
}

uint64_t slow_owner_key(uint64_t jvm_key, uint64_t thread_id, bool is_virtual) {
    return hash_word(hash_word(is_virtual, jvm_key), thread_id);
}

static int by_key_and_start(const void *left, const void *right) {
    const struct slow_interval *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->time.from > b->time.from) - (a->time.from < b->time.from);
}

uint64_t slow_calls_key(uint64_t owner_key) { return hash_word(owner_key, 1); }

void slow_index_add(struct buffer *index, uint64_t key, struct range time) {
    buffer_append(index, &(struct slow_interval){key, time}, sizeof(struct slow_interval));
}

void slow_index_build(struct buffer *index, const struct profile *profile) {
    const struct slow_scope *scopes = (const struct slow_scope *)profile->scopes.data;
    for (size_t i = 0; i < timeline_scope_count(profile); i++) {
        uint64_t owner = scopes[i].owner_key;
        slow_index_add(index, scopes[i].method ? slow_calls_key(owner) : owner, scopes[i].time);
        if (scopes[i].trace_key)
            slow_index_add(index, scopes[i].trace_key, scopes[i].time);
    }
    slow_index_sort(index);
}

void slow_index_sort(struct buffer *index) {
    struct slow_interval *all = (struct slow_interval *)index->data;
    size_t count = index->size / sizeof *all;
    if (count)
        qsort(all, count, sizeof *all, by_key_and_start);
    /* A lookup finds only the latest scope to start. So a nested scope is extended to the end of
     * the one around it. */
    for (size_t i = 1; i < count; i++)
        if (all[i].key == all[i - 1].key && all[i].time.to < all[i - 1].time.to)
            all[i].time.to = all[i - 1].time.to;
}

/* The position of the first interval that comes after that key and time. */
static size_t find_after(const struct buffer *index, uint64_t key, uint64_t time) {
    const struct slow_interval *all = (const struct slow_interval *)index->data,
                               wanted = {key, {time, time}};
    size_t low = 0;
    for (size_t high = index->size / sizeof *all; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_key_and_start(&all[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool slow_index_has(const struct buffer *index, uint64_t key, uint64_t time) {
    const struct slow_interval *all = (const struct slow_interval *)index->data;
    size_t next = find_after(index, key, time);
    return next > 0 && all[next - 1].key == key && time <= all[next - 1].time.to;
}

uint64_t slow_index_part(const struct buffer *index, uint64_t key, struct range time,
                         uint64_t wait_length, uint64_t amount) {
    uint64_t span = time.to - time.from, covered = 0;
    if (!span || !wait_length || wait_length >= span / 3 * 2)
        return slow_index_has(index, key, time.from + span / 2) ? amount : 0;
    const struct slow_interval *all = (const struct slow_interval *)index->data;
    size_t i = find_after(index, key, time.from), end = find_after(index, key, time.to);
    for (i -= i > 0 && all[i - 1].key == key; i < end; i++) {
        struct range part = range_clip(time, all[i].time);
        covered += part.to - part.from;
        time.from = part.to;
    }
    return saturating_scale(amount, covered, span);
}
