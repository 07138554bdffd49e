/* The data in a page, in two parts. cli/formats/viewer/data.js reads them. */
#pragma once
#include "cli/formats/format.h"
#include <json-c/json.h>

struct payload {
    const struct report *report;
    const struct profile *profile;
    struct folded_lines measures[ACTIVITY_COUNT]; /* How each activity is weighed. */
    /* One byte for each. Only what a row uses is named, so that a filter hides the rest. */
    uint8_t *uses_frame, *uses_thread;
    uint64_t node_count, sample_count;
    struct range extent;
};

/* The page counts time in these. */
enum { TICK_NANOS = 100000 };

/* Writes the call tree, its rows and the timeline as gzipped varints, and fills in the counts and
 * uses. Returns false when out of memory. */
bool payload_write_numbers(struct payload *payload, FILE *out);

/* All the rest. The caller frees it. */
json_object *payload_describe(const struct payload *payload);

/* A part of that. */
void payload_put_timeline_events(json_object *all, const struct payload *payload);
