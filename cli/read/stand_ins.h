/* Pool entries that a mended chunk has in place of the names that its stacks have lost. Other
 * readers fail on a frame that lacks any, and ours makes of each what it makes of the gap. */
#pragma once
#include "cli/read/pools.h"

#define UNKNOWN_DESCRIPTOR "(L?;)V"

/* One for each reference on the way from a frame to its names. */
enum { STAND_IN_COUNT = 5 };

/* Starts as all zeros. */
struct stand_ins {
    struct stand_in {
        const struct type *type; /* NULL until it is needed. */
        uint64_t id;
        struct buffer value;
    } all[STAND_IN_COUNT];
};

/* What a pooled field of that type should refer to instead of `id`; or 0 if that is sound, or no
 * name depends on it. Moves the cursor. */
uint64_t stand_ins_replace(struct stand_ins *stand_ins, struct pools *pools,
                           const struct type *type, size_t field, uint64_t id);

/* These count and append the entries that belong in the pool of a type. */
size_t stand_ins_count(const struct stand_ins *stand_ins, const struct type *type);
void stand_ins_put(const struct stand_ins *stand_ins, const struct type *type, struct buffer *out);

void stand_ins_free(struct stand_ins *stand_ins);
