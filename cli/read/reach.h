/* Finds the pool entries that some events of a chunk refer to, directly or not. */
#pragma once
#include "cli/read/chunk.h"
#include "cli/read/stand_ins.h"

/* A reference that must lead to a stand-in instead. */
struct patch {
    struct span reference;
    uint64_t id;
};

struct reached {
    uint64_t id;
    struct span value;
    size_t first_patch, patch_count; /* Those within the value, in order. */
};

struct reach {
    struct pools *pools;
    struct buffer *entries; /* Of struct reached, for each of the metadata's types. */
    struct map seen;        /* By offset. */
    struct buffer pending, patches;
    struct stand_ins stand_ins;
    bool mends, failed;
};

/* Returns false when out of memory. Call reach_free either way. */
bool reach_begin(struct reach *reach, struct pools *pools);

/* Takes in the event whose first field is at the cursor. */
void reach_from(struct reach *reach, const struct type *type);

/* Fills in `entries` and, for a damaged chunk, the patches and stand-ins. Returns false when out of
 * memory. */
bool reach_finish(struct reach *reach, bool is_damaged);
void reach_free(struct reach *reach);
