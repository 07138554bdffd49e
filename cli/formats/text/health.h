/* The part of the text report that says how far the recording can be trusted. */
#pragma once
#include "cli/profile/profile.h"
#include <stdio.h>

/* Prints every field, by what the recording says of it; new fields need no change here.
 * Counts whose names begin with the same word, as `droppedBusy` does, are listed together. */
void health_write(FILE *out, const struct profile *profile);
