/* The part of the text report that says how far the recording can be trusted. */
#pragma once
#include "cli/profile/profile.h"
#include <stdio.h>

/* The sum of a field of sampler.Health, or 0 if no recording has it. */
uint64_t health_value(const struct profile *profile, const char *name);

/* Prints every field, by what the recording says of it; new fields need no change here.
 * Counts whose names begin with the same word, as `droppedBusy` does, are listed together. */
void health_write(FILE *out, const struct profile *profile);
