/* A profile's exact counts of calls, the most first. */
#pragma once
#include "cli/formats/text/printer.h"

/* All of them. `cpu` is from calls_cpu, or NULL. The profile tells overloads apart. */
bool call_counts_print(FILE *out, const struct profile *profile, const uint64_t *cpu, bool as_json,
                       struct error *err);

/* The report's table of the first few, if there are any. Returns false when out of memory. */
bool call_counts_write(const struct printer *printer);
