/* Adds the events of a surveyed chunk to a profile. */
#pragma once
#include "cli/read/copy.h"
#include "cli/read/recording.h"

/* Notes impossible values in chunk->damage. Unless `verdict` is NULL, it says what a copy of the
 * chunk should leave out. Returns false when out of memory. */
bool events_read(struct chunk *chunk, struct recording *recording, struct profile *profile,
                 struct verdict *verdict);
