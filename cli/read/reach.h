/* Finds the pool entries that some events of a chunk refer to, directly or not. */
#pragma once
#include "cli/read/chunk.h"

struct reached {
    uint64_t id;
    struct span value;
};

struct reach {
    struct pools *pools;
    struct buffer *entries; /* Of struct reached, for each of the metadata's types. */
    struct map seen;        /* By offset. */
    struct buffer pending;
    bool is_wary, failed;
};

/* With `is_wary`, stacks that have lost a name are left out: other readers fail on those.
 * Returns false when out of memory. Call reach_free either way. */
bool reach_begin(struct reach *reach, struct pools *pools, bool is_wary);

/* Takes in the event whose first field is at the cursor. */
void reach_from(struct reach *reach, const struct type *type);

/* Fills in `entries`. Returns false when out of memory. */
bool reach_finish(struct reach *reach);
void reach_free(struct reach *reach);
