/* Reads the events that are neither samples nor settings. */
#pragma once
#include "cli/read/chunk.h"
#include "cli/read/resolve.h"

/* Returns whether a filtered copy keeps the event. */
typedef bool other_reader(struct resolver *resolver, const struct chunk *chunk,
                          const struct record *event);

/* NULL if neither the profile nor a copy has a use for events of that type. */
other_reader *others_reader(const struct type *type, const struct profile *profile,
                            bool is_for_copy);
