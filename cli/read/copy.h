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

struct copy {
    FILE *out;
    bool is_merge;   /* Several files go into it. */
    uint64_t chunks; /* Written so far. */
};

/* A chunk that is sound and loses nothing is copied byte for byte. Any other gets its intact
 * events, and only the pool entries that those refer to. Returns false when out of memory. */
bool copy_chunk(struct copy *copy, struct chunk *chunk, const struct verdict *verdict);
