/* The data in a page, in two parts. cli/formats/viewer/data.js reads them. */
#pragma once
#include "cli/formats/format.h"
#include <json-c/json.h>

struct payload {
    const struct report *report;
    const struct profile *profile;
    struct folded_lines measures[ACTIVITY_COUNT]; /* How each activity is weighed. */
    /* A flag for each frame and thread. Only those that a row uses are named in the page, so that
     * it does not reveal what a filter left out. */
    uint8_t *uses_frame, *uses_thread;
    uint64_t node_count, sample_count;
    struct range extent;
};

/* The page's unit of time. */
enum { TICK_NANOS = 100000 };

/* Writes the call tree, its rows and the timeline as gzipped varints, and fills in the counts and
 * uses. Returns false when out of memory. */
bool payload_write_numbers(struct payload *payload, FILE *out);

/* Returns the JSON with all the other data. Call payload_write_numbers first. The caller frees the
 * result. */
json_object *payload_describe(const struct payload *payload);

/* Adds slow scopes, GC pauses and counters to that JSON. */
void payload_put_timeline_events(json_object *all, const struct payload *payload);
