/* Removes the oldest samples from encoded events, so that a dump starts where it should. */
#pragma once
#include "common/buffer.h"

struct trim {
    int64_t from;        /* The cut, in ticks. A sample that spans it keeps the part after it. */
    int64_t excess;      /* How many more samples to leave out, whatever their time. */
    int64_t last_excess; /* The latest time of a sample that was left out for `excess`. */
};

/* Appends the remaining events to *out. If the cut falls within a flush, its Health event is scaled
 * by the share of its CPU time that remains. Returns the time of the cut, in ticks. */
int64_t trim_events(struct trim *trim, const struct buffer *events, struct buffer *out);
