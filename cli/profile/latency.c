#include "cli/profile/latency.h"

#include <stdlib.h>
#include <string.h>

/* The calls under way in one JVM, as of its latest event for the method. */
struct level {
    uint64_t time, calls;
};

/* Events of one time add up: they are of overloads, or of classes in several loaders. */
static void set_level(struct profile *profile, struct latency *latency, uint32_t jvm,
                      struct level more) {
    struct keyed_table *levels = &profile->latency.levels;
    const uint32_t key[] = {latency->method, jvm};
    uint32_t number = keyed_add(levels, key, sizeof key, &(struct level){0}, sizeof more);
    if ((profile->latency.failed |= keyed_failed(levels)))
        return;
    struct level *level = (struct level *)levels->rows.data + number;
    if (more.time < level->time)
        return;
    if (more.time > level->time) {
        latency->unfinished -= level->calls;
        *level = (struct level){more.time, 0};
    }
    level->calls += more.calls;
    latency->unfinished += more.calls;
}

struct buffer *latency_add(struct profile *profile, struct latency more, uint32_t jvm,
                           uint64_t time) {
    struct keyed_table *methods = &profile->latency.methods;
    uint32_t number = keyed_add(methods, &more.method, sizeof more.method,
                                &(struct latency){.method = more.method}, sizeof more);
    if ((profile->latency.failed |= keyed_failed(methods)))
        return NULL;
    struct latency *latency = (struct latency *)methods->rows.data + number;
    latency->calls = saturating_add(latency->calls, more.calls);
    latency->thrown = saturating_add(latency->thrown, more.thrown);
    latency->nanos = saturating_add(latency->nanos, more.nanos);
    latency->longest = more.longest > latency->longest ? more.longest : latency->longest;
    latency->skipped = more.skipped ? more.skipped : latency->skipped;
    set_level(profile, latency, jvm, (struct level){time, more.unfinished});
    return &latency->histogram;
}

static int by_total(const void *left, const void *right, void *profile) {
    const struct latency *a = left, *b = right;
    return a->nanos != b->nanos ? (a->nanos < b->nanos) - (a->nanos > b->nanos)
                                : strcmp(profile_method_name(profile, a->method),
                                         profile_method_name(profile, b->method));
}

struct latency *latency_sort(const struct profile *profile, size_t *count) {
    const struct latency *rows = latency_rows(profile, count);
    struct latency *sorted = calloc(*count + 1, sizeof *sorted);
    for (size_t i = 0; sorted && i < *count; i++)
        sorted[i] = rows[i];
    if (sorted)
        qsort_r(sorted, *count, sizeof *sorted, by_total, (void *)profile);
    return sorted;
}

uint64_t latency_percentile(const struct latency *latency, unsigned percent) {
    size_t count;
    const struct histogram_bin *bins = histogram_bins(&latency->histogram, &count);
    uint64_t calls = 0;
    for (size_t i = 0; i < count; i++)
        calls = saturating_add(calls, bins[i].count);
    if (!calls || calls < latency->calls)
        return 0;
    uint64_t above = calls / 100 * (100 - percent) + calls % 100 * (100 - percent) / 100;
    while (count > 1 && bins[count - 1].count <= above)
        above -= bins[--count].count;
    unsigned bucket = bins[count - 1].bucket;
    uint64_t middle = histogram_middle(bucket);
    return histogram_bucket(latency->longest) == bucket && latency->longest < middle
               ? latency->longest
               : middle;
}

void latency_free(struct profile *profile) {
    struct buffer *rows = &profile->latency.methods.rows;
    for (size_t i = 0; i < rows->size / sizeof(struct latency); i++)
        buffer_free(&((struct latency *)rows->data)[i].histogram);
    keyed_free(&profile->latency.methods);
    keyed_free(&profile->latency.levels);
}
