/* The durations of timed calls: the report's section, its JSON, and the rows that `top` shares. */
#pragma once
#include "cli/analysis/labels.h"
#include "cli/base/json.h"
#include "cli/formats/text/printer.h"
#include "cli/profile/latency.h"

/* The columns before the method's name. `most_calls` sets the width of the first. */
struct label latency_table_heading(uint64_t most_calls);
struct label latency_table_figures(const struct latency *latency, uint64_t most_calls);

/* These return false when out of memory. */
bool latency_table_write(const struct printer *printer);
bool latency_table_put_json(json_object *list, const struct profile *profile);
