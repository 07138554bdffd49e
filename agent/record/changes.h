/* Encodes the counters that have changed as JFR events. The writer only. */
#pragma once
#include "agent/record/pools.h"

/* All zeros has written none. */
struct changes {
    struct map written; /* From a hash of each name to one of its value. */
};

/* The JVM's texts are left out: they hold its command line and class path. */
void changes_put(struct changes *changes, struct pools *pools, struct buffer *events,
                 int64_t ticks);

/* Makes the next put write them all. It also frees the memory. */
void changes_forget(struct changes *changes);
