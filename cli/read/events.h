/* Adds the events of a surveyed chunk to a profile. */
#pragma once
#include "cli/read/copy.h"
#include "cli/read/recording.h"

/* Notes impossible values in chunk->damage. Fills in the verdict. Returns false when out of memory.
 */
bool events_read(struct chunk *chunk, struct recording *recording, struct profile *profile,
                 struct verdict *verdict);
