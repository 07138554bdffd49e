/* Writes a surveyed chunk out again: whole, filtered or mended. */
#pragma once
#include "cli/jfr/parse/chunk.h"
#include <stdio.h>

/* What a selection leaves of a chunk. Starts with only `is_for_copy`, which is nothing. */
struct chunk_selection {
    bool is_for_copy, is_wanted;
    bool is_repeat; /* An earlier file had the same chunk. */
    struct range extent;
    struct buffer dropped;   /* For a copy: the offsets of events, in order. */
    uint64_t stacks_missing; /* Samples whose stack is not in the file. */
};

/* Starts with only `out`. */
struct copy {
    FILE *out;
    bool has_chunks;
    bool is_new_recording; /* The next chunk is not from that of the last. */
    uint64_t metadata_id;  /* Of the last. */
};

/* A chunk that is sound and loses nothing is copied byte for byte. Any other gets its intact
 * events, and only the pool entries that those refer to. Returns false when out of memory. */
bool copy_chunk(struct copy *copy, struct chunk *chunk, const struct chunk_selection *selected);
