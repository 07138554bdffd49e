/* A flush: the events and pool entries that a writer hands to its outputs at one time. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

/* Ticks are nanoseconds on the recording's own clock. */
struct flush {
    struct buffer *events;      /* Whole events. */
    const struct buffer *pools; /* Constant pools, each as type, count and entries. */
    uint64_t recording_id; /* Unique to each consumer's series of flushes; see jfr_put_metadata. */
    unsigned pool_count;
    /* The flush starts a chunk. Otherwise it needs the pools of the flushes before it. */
    bool new_chunk;
    bool is_last;
    int64_t start_ticks, end_ticks;
    int64_t start_nanos; /* start_ticks as nanoseconds since 1970. */
    int64_t samples;
    int64_t health[HEALTH_FIELD_COUNT]; /* As in its sampler.Health event. */
};

/* The summed Health of the flushes that one output did not get. All zeros is none. */
struct missed {
    bool any;
    int64_t health[HEALTH_FIELD_COUNT];
};

struct flush_mark {
    size_t size;
    bool failed;
};

void flush_put_health(struct buffer *events, int64_t ticks,
                      const int64_t health[HEALTH_FIELD_COUNT]);

/* Adds the flush to *missed, with its samples counted as dropped in the field `reason`. */
void flush_count_missed(struct missed *missed, const struct flush *flush, enum health_field reason);

/* Appends to the flush a Health event that accounts for *missed, if anything was missed. All
 * outputs share the flush, so pass the result to flush_rewind before the next output gets it. */
struct flush_mark flush_add_missed(const struct flush *flush, const struct missed *missed);
void flush_rewind(const struct flush *flush, struct flush_mark mark);
