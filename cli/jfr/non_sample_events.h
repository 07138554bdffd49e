/* Reads the events that are neither samples nor settings. */
#pragma once
#include "cli/jfr/parse/chunk.h"
#include "cli/jfr/resolve.h"

/* Returns whether a filtered copy keeps the event. */
typedef bool non_sample_reader(struct resolver *resolver, const struct chunk *chunk,
                               const struct record *event);

/* NULL if neither the profile nor a copy has a use for events of that type. */
non_sample_reader *non_sample_events_reader(const struct type *type, const struct profile *profile,
                                            bool is_for_copy);
