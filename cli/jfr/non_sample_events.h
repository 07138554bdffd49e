/* Reads the events that are neither samples nor settings. */
#pragma once
#include "cli/jfr/parse/chunk.h"
#include "cli/jfr/resolve.h"

/* Adds the event to the profile. Returns whether a filtered copy keeps it. */
typedef bool non_sample_reader(struct resolver *resolver, const struct chunk *chunk,
                               const struct record *event);

/* From an event's start for its duration, if it has one. */
struct range non_sample_time(const struct chunk *chunk, const struct record *event);

/* The table in event_kinds.c says which event each one reads. */
non_sample_reader non_sample_read_health;
non_sample_reader non_sample_read_lost_samples;
non_sample_reader non_sample_read_gc_pause;
non_sample_reader non_sample_read_slow_scope;
non_sample_reader non_sample_read_counter;
non_sample_reader non_sample_read_method_count;
non_sample_reader non_sample_read_method_latency;
non_sample_reader non_sample_read_hot_method;
