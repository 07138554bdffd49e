/* Cuts the older samples off a run of events. */
#pragma once
#include "common/buffer.h"

struct trim {
    int64_t from;         /* Ticks. A stretch that began earlier keeps its later part. */
    int64_t surplus;      /* Samples still to be left out, whatever their time. */
    int64_t last_surplus; /* The latest time of one that was. */
};

/* Appends what is left to *out. The Health event of a flush that is cut through is scaled by the
 * share of its CPU time that is left. Returns the time of the cut. */
int64_t trim_events(struct trim *trim, const struct buffer *events, struct buffer *out);
