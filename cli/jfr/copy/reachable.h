/* Finds the pool entries that some events of a chunk refer to, directly or not. */
#pragma once
#include "cli/jfr/copy/placeholders.h"
#include "cli/jfr/copy/upgrade.h"

/* A reference that the copy replaces: by a placeholder for a lost entry, or for an upgrade. */
struct patch {
    struct span reference;
    uint64_t id;
};

struct reachable_entry {
    uint64_t id;
    struct span value;
    size_t first_patch, patch_count; /* The patches that lie within `value`, in order. */
};

struct reachable {
    struct pools *pools;
    struct buffer *entries; /* Of struct reachable_entry, for each of the metadata's types. */
    struct map seen;        /* The entries found so far, by offset. */
    struct buffer pending, patches;
    struct placeholders placeholders;
    struct upgrade *upgrade; /* NULL if the chunk needs none. */
    uint64_t entry;          /* The offset of the pool entry being visited, or 0 for an event. */
    bool repairs, failed;
};

/* Returns false when out of memory. Call reachable_free either way. */
bool reachable_begin(struct reachable *reachable, struct pools *pools, struct upgrade *upgrade);

/* Marks the entries that an event refers to. The cursor must be at its first field. */
void reachable_add_event(struct reachable *reachable, const struct type *type);

/* Follows the references transitively, and fills in `entries`. For a damaged chunk, also makes the
 * patches and placeholders. Returns false when out of memory. */
bool reachable_finish(struct reachable *reachable, bool is_damaged);
void reachable_free(struct reachable *reachable);
