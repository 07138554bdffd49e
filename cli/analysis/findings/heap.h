/* The size of a JVM's heap, and how much of it outlasts collections, from HotSpot's counters. */
#pragma once
#include "cli/profile/profile.h"

struct heap_reading {
    uint64_t time, bytes;
};

/* What is unknown is 0. */
struct heap {
    uint64_t limit, old_limit; /* Of all of it, and of the old generation. */
    uint64_t collections;      /* During the recording. */
    /* Those that can free the old generation: in all, and during the recording. */
    uint64_t old_collections, recent_old_collections;
    bool is_exact; /* The readings leave out all that is new since the last collection. */
    /* The bytes in use outside eden, at the first reading of the counters after each collection. */
    struct buffer readings;
};

/* The caller frees the readings, and checks whether they have failed. */
struct heap heap_read(const struct profile *profile, uint32_t jvm);
