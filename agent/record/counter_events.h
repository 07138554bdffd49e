/* Encodes the counters that have changed as JFR events. The writer only. */
#pragma once
#include "agent/jfr/pools.h"

/* All zeros has written none. */
struct counter_events {
    struct map written; /* From a hash of each name to one of its value. */
};

/* The JVM's texts are left out: they hold its command line and class path. */
void counter_events_put(struct counter_events *changes, struct pools *pools, struct buffer *events,
                        int64_t ticks);

/* Makes the next put write them all. It also frees the memory. */
void counter_events_forget(struct counter_events *changes);
