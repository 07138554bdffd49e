/* The agent's own counters, which become sampler.Health events. Signal-safe. */
#pragma once
#include "common/jfr/schema.h"
#include "common/perfdata.h"

void health_add(enum health_field field, int64_t amount);

/* The total since the library was loaded. */
int64_t health_get(enum health_field field);

/* The same total as a PerfData entry, named sampler.FIELD. */
struct perf_entry health_entry(enum health_field field);
