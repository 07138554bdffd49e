/* A copy of a chunk in memory, from which self-contained chunks are made for readers and dumps. All
 * zeros is an empty one. For one thread at a time. */
#pragma once
#include "agent/jfr/flush.h"
#include "common/map.h"

struct chunk_image {
    struct buffer events, pools;
    uint64_t recording_id;
    unsigned pool_count;
    int64_t start_ticks, start_nanos, end_ticks, samples;
    /* From a pool entry's type and id to its offset in `pools`. It covers the first `indexed`
     * bytes. */
    struct map offsets;
    size_t indexed;
};

/* Appends the flush's pools and, if `with_events`, its events. Returns false when out of memory,
 * with the image unchanged. */
bool chunk_image_add(struct chunk_image *image, const struct flush *flush, bool with_events);

/* Appends to *pools the entries that `events` refer to, directly or not. Returns the number of
 * pools. */
unsigned chunk_image_select(struct chunk_image *image, const struct buffer *events,
                            struct buffer *pools);

/* Frees the index and the spare capacity. Nothing may be added or selected afterwards. */
void chunk_image_seal(struct chunk_image *image);

size_t chunk_image_memory(const struct chunk_image *image);
void chunk_image_free(struct chunk_image *image);
