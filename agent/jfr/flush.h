/* What the writer hands to the outputs. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

/* Ticks are nanoseconds on the recording's own clock. */
struct flush {
    struct buffer *events;      /* Whole events. */
    const struct buffer *pools; /* Constant pools, each as type, count and entries. */
    uint64_t recording_id; /* Differs between any two series of flushes; see jfr_put_metadata. */
    unsigned pool_count;
    bool new_chunk; /* It starts a chunk. Otherwise it needs the pools of the flushes before. */
    bool is_last;
    int64_t start_ticks, end_ticks;
    int64_t start_nanos; /* start_ticks as nanoseconds since 1970. */
    int64_t samples;
    int64_t health[HEALTH_FIELD_COUNT]; /* As in its sampler.Health event. */
};

/* The flushes that one output did not get. All zeros is none. */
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

/* Counts the flush's samples as dropped for that reason. */
void flush_miss(struct missed *missed, const struct flush *flush, enum health_field reason);

/* Adds an event that accounts for what was missed, if anything was. Returns the mark for
 * flush_take_back, which comes before the flush goes to another output. */
struct flush_mark flush_add_missed(const struct flush *flush, const struct missed *missed);
void flush_take_back(const struct flush *flush, struct flush_mark mark);
