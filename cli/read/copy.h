/* Writes a surveyed chunk out again: whole, filtered or mended. */
#pragma once
#include "cli/read/chunk.h"
#include <stdio.h>

/* What a selection leaves of a chunk. All zeros is nothing. */
struct verdict {
    bool is_wanted;
    struct range extent;
    struct buffer dropped; /* The offsets of events, in order. */
};

/* Starts with only `out`. */
struct copy {
    FILE *out;
    bool has_chunks;
    bool is_new_file;     /* The next chunk is not from the file of the last. */
    uint64_t metadata_id; /* Of the last. */
};

/* A chunk that is sound and loses nothing is copied byte for byte. Any other gets its intact
 * events, and only the pool entries that those refer to. Returns false when out of memory. */
bool copy_chunk(struct copy *copy, struct chunk *chunk, const struct verdict *verdict);
