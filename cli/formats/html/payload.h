/* The data in a page, in two parts. cli/formats/viewer/data.js reads them. */
#pragma once
#include "cli/analysis/analysis.h"
#include "cli/base/json.h"
#include "cli/formats/format.h"

struct payload {
    const struct report *report;
    const struct profile *profile;
    const struct analysis *analysis;
    struct folded_lines measures[ACTIVITY_COUNT]; /* How each activity is weighed. */
    /* A flag for each frame and thread. Only those that a row uses are named in the page, so that
     * it does not reveal what a filter left out. */
    uint8_t *uses_frame, *uses_thread;
    uint64_t node_count, sample_count;
    struct range extent;
    /* From the key of each trace that has a slow scope to its number, which counts from 1. */
    struct map traces;
};

/* The page's unit of time. */
enum { TICK_NANOS = 100000 };

/* Fills in `traces`, and marks the threads of slow scopes as used. Returns false when out of
 * memory. */
bool payload_index_scopes(struct payload *payload);

/* Writes the call tree, its rows and the timeline as gzipped varints, and fills in the counts and
 * uses. Returns false when out of memory. */
bool payload_write_numbers(struct payload *payload, FILE *out);

/* Returns the JSON with all the other data. Call payload_write_numbers first. The caller frees the
 * result, which is NULL when out of memory. */
json_object *payload_describe(const struct payload *payload);

/* These add their parts to that JSON: warnings, settings and health; and slow scopes, GC pauses and
 * counters. */
void payload_put_notes(json_object *all, const struct payload *payload);
void payload_put_view_notes(json_object *object, const struct payload *payload,
                            const struct view *view);
void payload_put_timeline_events(json_object *all, const struct payload *payload);

/* Adds the CPU load, and the names of what blocked threads waited for. */
void payload_put_system(json_object *all, const struct payload *payload);

/* Adds sites and findings. Returns false when out of memory. */
bool payload_put_analysis(json_object *all, const struct payload *payload);

/* Long lists are flat arrays, since json-c takes a kilobyte for each object. */
static inline void add_text(json_object *array, const char *text) {
    json_object_array_add(array, json_object_new_string(text));
}

static inline void add_number(json_object *array, int64_t number) {
    json_object_array_add(array, json_object_new_int64(number));
}
