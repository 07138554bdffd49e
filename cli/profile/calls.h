/* The exact counts of the agent's option `calls`, and the CPU time that goes with them. */
#pragma once
#include "cli/profile/sample.h"

struct call {
    uint32_t method;     /* Overloads share one, unless the profile tells them apart. */
    uint32_t descriptor; /* These two are names. The second is why it is not counted, or empty. */
    uint32_t skipped;
    uint64_t entries, backedges;
    bool is_hot;
};

/* Adds to what the method has. `counts.method` and `counts.descriptor` are filled in. */
void calls_add(struct profile *profile, const struct symbol *symbol, struct call counts);

/* A chunk's pattern, and a sample from a chunk that has one. */
void calls_add_pattern(struct profile *profile, const char *pattern);
void calls_add_sample(struct profile *profile, const struct sample *sample);

/* Why the samples do not go with the counts; or NULL. */
const char *calls_cpu_mismatch(const struct profile *profile);

/* For each of the profile's methods, its CPU time while calls were counted, with that of all it
 * calls. The caller frees it. NULL when out of memory. */
uint64_t *calls_cpu(const struct profile *profile);
