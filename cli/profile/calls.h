/* The exact counts of the agent's option `calls`, and the CPU time that goes with them. */
#pragma once
#include "cli/profile/sample.h"

struct call {
    uint32_t method; /* Overloads share one method, unless the profile tells them apart. */
    /* This and `skipped` are name numbers. `skipped` says why the method is not counted, or is
     * empty. */
    uint32_t descriptor;
    uint32_t skipped;
    uint64_t entries, backedges;
    bool is_hot;
};

/* Adds the counts to the method's totals. Ignores counts.method and counts.descriptor. */
void calls_add(struct profile *profile, const struct symbol *symbol, struct call counts);

/* Note a chunk's value of the option `calls`, and a sample from a chunk that had that option on. */
void calls_add_pattern(struct profile *profile, const char *pattern);
void calls_add_sample(struct profile *profile, const struct sample *sample);

/* Returns why the samples' CPU time cannot be compared with the counts; or NULL if it can. */
const char *calls_cpu_mismatch(const struct profile *profile);

/* Returns an array, by method number, of each method's total CPU time while calls were counted. The
 * caller frees it. NULL when out of memory. */
uint64_t *calls_cpu(const struct profile *profile);
