/* Adds the events of a surveyed chunk to a profile. */
#pragma once
#include "cli/jfr/copy/copy.h"
#include "cli/jfr/recording_info.h"

/* Notes impossible values in chunk->damage. Fills in the verdict. Returns false when out of memory.
 */
bool events_read(struct chunk *chunk, struct recording_info *recording, struct profile *profile,
                 struct chunk_selection *selected);
