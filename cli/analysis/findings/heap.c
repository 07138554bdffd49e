#include "cli/analysis/findings/heap.h"

#include "cli/analysis/glob_list.h"
#include "cli/profile/timeline_events.h"
#include <stdlib.h>
#include <string.h>

#define GENERATION "sun.gc.generation."

enum meaning { OTHER, RETAINED, SURVIVORS, COLLECTIONS };

struct counter {
    enum meaning meaning;
    uint64_t value;
};

static enum meaning meaning_of(const char *name) {
    return glob_list_matches(GENERATION "0.space.1.used " GENERATION "0.space.2.used", name)
               ? SURVIVORS
           : glob_list_matches(GENERATION "1.space.0.used", name)      ? RETAINED
           : glob_list_matches("sun.gc.collector.*.invocations", name) ? COLLECTIONS
                                                                       : OTHER;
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

static void read_points(struct heap *heap, const struct profile *profile,
                        struct counter *counters) {
    const struct point *points = (const struct point *)profile->points.data;
    size_t count = profile->points.size / sizeof *points;
    uint64_t bytes = 0, collections = 0, seen = 0, time = 0;
    bool has_survivors = false, is_first = true;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && counters[points[i].series].meaning == OTHER)
            continue;
        /* Without survivor spaces, the bytes include new garbage until the next collection. */
        if (time && (i == count || points[i].time != time)) {
            bool is_selected = time >= profile->selection.range.from;
            if (is_selected && collections && (is_first ? has_survivors : collections != seen))
                buffer_append(&heap->readings, &(struct heap_reading){time, bytes},
                              sizeof(struct heap_reading));
            heap->collections +=
                is_selected && !is_first && collections > seen ? collections - seen : 0;
            is_first &= !is_selected;
            seen = collections;
        }
        if (i == count)
            break;
        struct counter *counter = &counters[points[i].series];
        uint64_t value = points[i].value > 0 ? (uint64_t)points[i].value : 0;
        *(counter->meaning == COLLECTIONS ? &collections : &bytes) += value - counter->value;
        counter->value = value;
        has_survivors |= counter->meaning == SURVIVORS;
        time = points[i].time;
    }
}

struct heap heap_read(const struct profile *profile, uint32_t jvm) {
    struct heap heap = {.limit = find_limit(profile, jvm)};
    size_t count;
    const struct series *all = keyed_rows(&profile->series, &count);
    struct counter *counters = calloc(count + 1, sizeof *counters);
    heap.readings.failed = !counters;
    for (size_t i = 0; counters && i < count; i++)
        counters[i].meaning =
            all[i].jvm == jvm ? meaning_of(profile_name(profile, all[i].name)) : OTHER;
    if (counters)
        read_points(&heap, profile, counters);
    free(counters);
    return heap;
}
