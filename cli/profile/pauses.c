#include "cli/profile/pauses.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static void add_safepoints(struct safepoint_sum *sum, struct safepoint_sum more) {
    sum->count = saturating_add(sum->count, more.count);
    sum->nanos = saturating_add(sum->nanos, more.nanos);
    sum->reaching = saturating_add(sum->reaching, more.reaching);
    sum->longest = larger(sum->longest, more.longest);
    sum->longest_reaching = larger(sum->longest_reaching, more.longest_reaching);
}

bool pauses_add_safepoint(struct profile *profile, struct safepoint safepoint) {
    struct pause_sums *sums = &profile->pause_sums;
    uint32_t operation = safepoint.sum.operation;
    if (!timeline_is_in_range(profile, safepoint.at.time))
        return false;
    struct safepoint_sum empty = {.operation = operation};
    uint32_t row =
        keyed_add(&sums->by_operation, &operation, sizeof operation, &empty, sizeof empty);
    if (keyed_failed(&sums->by_operation))
        return false;
    add_safepoints((struct safepoint_sum *)sums->by_operation.rows.data + row, safepoint.sum);
    add_safepoints(&sums->all_safepoints, safepoint.sum);
    sums->unended = safepoint.is_ongoing ? safepoint.sum : (struct safepoint_sum){0};
    if (profile->timeline)
        timeline_keep(profile, &sums->safepoints, &safepoint, sizeof safepoint);
    return true;
}

bool pauses_add_collection(struct profile *profile, struct collection collection) {
    struct pause_sums *sums = &profile->pause_sums;
    struct collection_sum more = collection.sum, empty = {.cause = more.cause};
    if (!timeline_is_in_range(profile, collection.at.time))
        return false;
    uint32_t row = keyed_add(&sums->by_cause, &more.cause, sizeof more.cause, &empty, sizeof empty);
    if (keyed_failed(&sums->by_cause))
        return false;
    struct collection_sum *sum = (struct collection_sum *)sums->by_cause.rows.data + row;
    sum->count += more.count;
    sum->measured += more.measured;
    sum->nanos = saturating_add(sum->nanos, more.nanos);
    sum->longest = larger(sum->longest, more.longest);
    sum->before = saturating_add(sum->before, more.before);
    sum->after = saturating_add(sum->after, more.after);
    if (profile->timeline)
        timeline_keep(profile, &sums->collections, &collection, sizeof collection);
    return true;
}

static void *sorted_copy(const struct keyed_table *table, size_t size, size_t *count,
                         int (*compare)(const void *, const void *)) {
    const void *rows = keyed_rows(table, count);
    void *copy = calloc(*count + 1, size);
    if (copy && *count)
        qsort(memcpy(copy, rows, *count * size), *count, size, compare);
    return copy;
}

static int by_safepoint_time(const void *left, const void *right) {
    const struct safepoint_sum *a = left, *b = right;
    return (a->nanos < b->nanos) - (a->nanos > b->nanos);
}

static int by_collection_time(const void *left, const void *right) {
    const struct collection_sum *a = left, *b = right;
    return (a->nanos < b->nanos) - (a->nanos > b->nanos);
}

struct safepoint_sum *pauses_rank_operations(const struct profile *profile, size_t *count) {
    return sorted_copy(&profile->pause_sums.by_operation, sizeof(struct safepoint_sum), count,
                       by_safepoint_time);
}

struct collection_sum *pauses_rank_causes(const struct profile *profile, size_t *count) {
    return sorted_copy(&profile->pause_sums.by_cause, sizeof(struct collection_sum), count,
                       by_collection_time);
}

/* A heap inspection or dump is named GC_HeapInspection or HeapDumper, and is not the collector's.
 */
bool pauses_is_for_collector(const char *operation) {
    static const char *const globs[] = {"G1*",       "CGC_*",      "CMS_*",       "Gen*Collect*",
                                        "Parallel*", "Serial*",    "CollectFor*", "Shenandoah*",
                                        "[XZ]Mark*", "[XZ]Reloc*", "ZOperation"};
    for (size_t i = 0; i < sizeof globs / sizeof *globs; i++)
        if (fnmatch(globs[i], operation, 0) == 0)
            return true;
    return false;
}
