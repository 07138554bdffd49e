/* Pool entries that a mended chunk has in place of the names that its stacks have lost. Other
 * readers fail on a frame that lacks any, and ours makes of each what it makes of the gap. */
#pragma once
#include "cli/jfr/parse/pools.h"

#define UNKNOWN_DESCRIPTOR "(L?;)V"

/* One for each reference on the way from a frame to its names. */
enum { PLACEHOLDER_COUNT = 5 };

/* Starts as all zeros. */
struct placeholders {
    struct placeholder {
        const struct type *type; /* NULL until it is needed. */
        uint64_t id;
        struct buffer value;
    } all[PLACEHOLDER_COUNT];
};

/* What a pooled field of that type should refer to instead of `id`; or 0 if that is sound, or no
 * name depends on it. Moves the cursor. */
uint64_t placeholders_replace(struct placeholders *placeholders, struct pools *pools,
                              const struct type *type, size_t field, uint64_t id);

/* These count and append the entries that belong in the pool of a type. */
size_t placeholders_count(const struct placeholders *placeholders, const struct type *type);
void placeholders_put(const struct placeholders *placeholders, const struct type *type,
                      struct buffer *out);

void placeholders_free(struct placeholders *placeholders);
