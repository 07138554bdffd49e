/* Adds the events of a surveyed chunk to a profile. */
#pragma once
#include "cli/profile/profile.h"
#include "cli/read/chunk.h"

/* What carries over between the chunks of one file. Starts as all zeros. */
struct recording {
    struct jvm jvm; /* Not every writer repeats this in each chunk. */
    bool knows_jvm;
    uint64_t stacks_missing; /* Samples whose stack is not in the file. */
};

/* Notes impossible values in chunk->damage. Returns false when out of memory. */
bool events_read(struct chunk *chunk, struct recording *recording, struct profile *profile);
