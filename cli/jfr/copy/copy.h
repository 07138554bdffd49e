/* Writes a scanned chunk to another file: whole, filtered or repaired. */
#pragma once
#include "cli/jfr/copy/chunk_starts.h"
#include "cli/jfr/parse/chunk.h"
#include <stdio.h>

/* Which parts of a chunk the selection keeps. Set `is_for_copy`, and events_read fills in the
 * rest. */
struct chunk_selection {
    bool is_for_copy, is_wanted;
    bool is_repeat; /* An earlier file had the same chunk. */
    struct range extent;
    struct buffer dropped;   /* For a copy: the offsets of the events to leave out, in order. */
    uint64_t stacks_missing; /* Samples whose stack is not in the file. */
};

/* Set `out`, and leave the rest zero. */
struct copy {
    FILE *out;
    bool has_chunks;
    bool is_new_recording; /* The next chunk is from another recording than the last. */
    uint64_t metadata_id;  /* The metadata id of the last chunk. */
    uint64_t last_start;
    struct chunk_starts starts; /* The caller frees it. */
};

/* A chunk with no damage and nothing filtered out is copied byte for byte, unless it needs an
 * upgrade from format 1 or another start time. Any other is rebuilt from its intact, selected
 * events and the pool entries that those refer to. Returns false when out of memory. */
bool copy_chunk(struct copy *copy, struct chunk *chunk, const struct chunk_selection *selected);
