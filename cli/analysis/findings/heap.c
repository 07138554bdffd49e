#include "cli/analysis/findings/heap.h"

#include "cli/analysis/glob_list.h"
#include "cli/profile/timeline_events.h"
#include "common/units.h"
#include <stdlib.h>
#include <string.h>

#define GENERATION "sun.gc.generation."

/* The survivor spaces, the old generation, and the collections of the young one and of all else. */
enum meaning { OTHER, SURVIVORS, OLD, YOUNG_COLLECTIONS, OLD_COLLECTIONS, MEANING_COUNT };

/* A JVM that has just started fills its heap with what it will need. */
#define START_UP (5 * SECOND)

struct counter {
    enum meaning meaning;
    uint64_t value;
};

static enum meaning meaning_of(const char *name) {
    static const char *const globs[MEANING_COUNT] = {
        [SURVIVORS] = GENERATION "0.space.1.used " GENERATION "0.space.2.used",
        [OLD] = GENERATION "1.space.0.used",
        [YOUNG_COLLECTIONS] = "sun.gc.collector.0.invocations",
        [OLD_COLLECTIONS] = "sun.gc.collector.*.invocations"};
    for (int meaning = SURVIVORS; meaning < MEANING_COUNT; meaning++)
        if (glob_list_matches(globs[meaning], name))
            return (enum meaning)meaning;
    return OTHER;
}

static uint64_t last_value(const struct profile *profile, uint32_t jvm, const char *name) {
    size_t count;
    const struct series *all = keyed_rows(&profile->series, &count);
    for (const struct series *series = all; series < all + count; series++)
        if (series->jvm == jvm && series->value > 0 &&
            strcmp(profile_name(profile, series->name), name) == 0)
            return (uint64_t)series->value;
    return 0;
}

/* Serial, Parallel and CMS divide the heap between the generations, and the young one among its
 * spaces. With the other collectors each may take all of it, to within some bytes of padding. */
static uint64_t find_limit(const struct profile *profile, uint32_t jvm) {
    enum { PADDING = 1024 };
    uint64_t young = last_value(profile, jvm, GENERATION "0.maxCapacity"),
             eden = last_value(profile, jvm, GENERATION "0.space.0.maxCapacity"),
             old = last_value(profile, jvm, GENERATION "1.maxCapacity");
    return eden && eden + PADDING < young ? young + old : young > old ? young : old;
}

/* The counters' sums by meaning, at one time. */
struct sums {
    uint64_t time, of[MEANING_COUNT];
};

static uint64_t growth(const struct sums *now, const struct sums *before, enum meaning meaning) {
    return before->time && now->of[meaning] > before->of[meaning]
               ? now->of[meaning] - before->of[meaning]
               : 0;
}

/* The first sums tell what the last collection before the recording left. */
static void add_reading(struct heap *heap, const struct sums *now, const struct sums *before) {
    uint64_t old = growth(now, before, OLD_COLLECTIONS),
             all = saturating_add(old, growth(now, before, YOUNG_COLLECTIONS));
    heap->collections = saturating_add(heap->collections, all);
    heap->recent_old_collections = saturating_add(heap->recent_old_collections, old);
    heap->old_collections = now->of[OLD_COLLECTIONS];
    if (all || (!before->time && heap->is_exact && now->of[YOUNG_COLLECTIONS]))
        buffer_append(&heap->readings,
                      &(struct heap_reading){now->time, now->of[SURVIVORS] + now->of[OLD]},
                      sizeof(struct heap_reading));
}

static void read_points(struct heap *heap, const struct profile *profile, uint64_t from,
                        struct counter *counters) {
    const struct point *points = (const struct point *)profile->points.data;
    size_t count = profile->points.size / sizeof *points;
    struct sums now = {0}, before = {0};
    for (size_t i = 0; i <= count; i++) {
        if (i < count && counters[points[i].series].meaning == OTHER)
            continue;
        if (now.time && now.time >= from && (i == count || points[i].time != now.time)) {
            add_reading(heap, &now, &before);
            before = now;
        }
        if (i == count)
            break;
        struct counter *counter = &counters[points[i].series];
        uint64_t value = points[i].value > 0 ? (uint64_t)points[i].value : 0;
        now.of[counter->meaning] += value - counter->value;
        now.time = points[i].time;
        counter->value = value;
        heap->is_exact |= counter->meaning == SURVIVORS;
    }
}

struct heap heap_read(const struct profile *profile, uint32_t jvm) {
    struct heap heap = {.limit = find_limit(profile, jvm),
                        .old_limit = last_value(profile, jvm, GENERATION "1.maxCapacity")};
    size_t count;
    const struct series *all = keyed_rows(&profile->series, &count);
    struct counter *counters = calloc(count + 1, sizeof *counters);
    heap.readings.failed = !counters;
    for (size_t i = 0; counters && i < count; i++)
        counters[i].meaning =
            all[i].jvm == jvm ? meaning_of(profile_name(profile, all[i].name)) : OTHER;
    const struct jvm *known = profile_jvms(profile, NULL) + jvm;
    uint64_t started = jvm_start(known) * MILLISECOND, from = profile->selection.range.from;
    if (known->extent.from < started + SECOND && from < started + START_UP)
        from = started + START_UP;
    if (counters)
        read_points(&heap, profile, from, counters);
    free(counters);
    return heap;
}
