/* Finds the pool entries that some events of a chunk refer to, directly or not. */
#pragma once
#include "cli/jfr/copy/placeholders.h"
#include "cli/jfr/parse/chunk.h"

/* A reference that must lead to a stand-in instead. */
struct patch {
    struct span reference;
    uint64_t id;
};

struct reachable_entry {
    uint64_t id;
    struct span value;
    size_t first_patch, patch_count; /* Those within the value, in order. */
};

struct reachable {
    struct pools *pools;
    struct buffer *entries; /* Of struct reachable_entry, for each of the metadata's types. */
    struct map seen;        /* By offset. */
    struct buffer pending, patches;
    struct placeholders placeholders;
    bool repairs, failed;
};

/* Returns false when out of memory. Call reachable_free either way. */
bool reachable_begin(struct reachable *reachable, struct pools *pools);

/* Takes in the event whose first field is at the cursor. */
void reachable_add_event(struct reachable *reachable, const struct type *type);

/* Fills in `entries` and, for a damaged chunk, the patches and stand-ins. Returns false when out of
 * memory. */
bool reachable_finish(struct reachable *reachable, bool is_damaged);
void reachable_free(struct reachable *reachable);
