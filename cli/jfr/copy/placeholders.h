/* Pool entries that a repaired chunk has in place of lost methods, classes and names. Other JFR
 * readers reject a frame that lacks one. Our reader shows a placeholder as it shows the lost entry,
 * such as `[unknown method]`. */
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

/* Returns the id of a placeholder that the field should refer to instead of `id`. Returns 0 if the
 * entry for `id` is intact, or no frame's name depends on it. Moves the cursor. */
uint64_t placeholders_replace(struct placeholders *placeholders, struct pools *pools,
                              const struct type *type, size_t field, uint64_t id);

/* These count and append the placeholders that belong in the pool of a type. */
size_t placeholders_count(const struct placeholders *placeholders, const struct type *type);
void placeholders_put(const struct placeholders *placeholders, const struct type *type,
                      struct buffer *out);

void placeholders_free(struct placeholders *placeholders);
