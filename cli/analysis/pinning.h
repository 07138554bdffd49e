/* The time for which blocked virtual threads held their carriers. The agent puts a marker with the
 * reason in each such stack, after the frame that pins the thread. */
#pragma once
#include "cli/analysis/analysis.h"

struct pin {
    uint32_t method, line; /* Of the pinning frame. */
    uint32_t reason;       /* An index into pin_reasons. */
    uint64_t nanos;
};

extern const struct pin_reason {
    const char *marker, *name;
    const char *phrase; /* Goes before the pinning frame's name. */
    const char *remedy; /* A sentence, or "". */
} pin_reasons[];

/* Returns false if the row is not pinned. */
bool pinning_of_row(const struct profile *profile, const struct row *row, struct pin *pin);

/* The sums for each frame and reason, the largest first. `is_chosen` has an entry for each row, or
 * is NULL for all. The caller frees the result, which is NULL when out of memory. */
struct pin *pinning_rank(const struct profile *profile, const bool *is_chosen, size_t *count);
