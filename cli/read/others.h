/* Reads the events that are neither samples nor settings. */
#pragma once
#include "cli/read/chunk.h"
#include "cli/read/resolve.h"

typedef void other_reader(struct resolver *resolver, const struct chunk *chunk,
                          const struct record *event);

/* NULL if the profile has no use for events of that type. */
other_reader *others_reader(const struct type *type, const struct profile *profile);
