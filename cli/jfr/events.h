/* Adds the events of a scanned chunk to a profile. */
#pragma once
#include "cli/jfr/copy/copy.h"
#include "cli/jfr/recording_info.h"

/* Fills in *selected, and notes impossible values in chunk->damage. Returns false when out of
 * memory. */
bool events_read(struct chunk *chunk, struct recording_info *recording, struct profile *profile,
                 struct chunk_selection *selected);
