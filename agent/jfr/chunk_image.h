/* A chunk in memory, from which chunks that stand alone are made. All zeros is an empty one. */
#pragma once
#include "agent/jfr/flush.h"
#include "common/map.h"

struct image {
    struct buffer events, pools;
    uint64_t recording_id;
    unsigned pool_count;
    int64_t start_ticks, start_nanos, end_ticks, samples;
    struct map places; /* An entry's type and id -> its offset in `pools`, as far as `indexed`. */
    size_t indexed;
};

/* Returns false when out of memory, and then the image is as it was. */
bool chunk_image_add(struct image *image, const struct flush *flush, bool with_events);

/* Appends to *pools the entries that those events need, and returns the number of pools. */
unsigned chunk_image_select(struct image *image, const struct buffer *events, struct buffer *pools);

/* Once no more will be added or selected: frees what only those need. */
void chunk_image_seal(struct image *image);

size_t chunk_image_memory(const struct image *image);
void chunk_image_free(struct image *image);
