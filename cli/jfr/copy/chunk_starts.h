/* Gives each chunk of a new file a start time of its own. Mission Control takes a chunk that starts
 * when an earlier one does for a copy of it, and skips it. --from cuts the chunks of several JVMs
 * to one start. */
#pragma once
#include "common/map.h"

/* Starts as all zeros. */
struct chunk_starts {
    struct map taken; /* From each start to a later time, before which none is free. */
    bool failed;      /* Out of memory. */
};

/* Returns `nanos`, or the next nanosecond that no chunk has taken. */
static inline uint64_t chunk_starts_take(struct chunk_starts *starts, uint64_t nanos) {
    uint64_t start = nanos;
    for (uint64_t later; (later = map_get(&starts->taken, start)) > start;)
        start = later;
    if (start < UINT64_MAX)
        starts->failed |= !map_put(&starts->taken, nanos, start + 1) ||
                          !map_put(&starts->taken, start, start + 1);
    return start;
}

static inline void chunk_starts_free(struct chunk_starts *starts) { map_free(&starts->taken); }
