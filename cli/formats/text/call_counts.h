/* Prints a profile's exact call counts, largest first. */
#pragma once
#include "cli/formats/text/printer.h"

/* Prints every method, for `sampler calls`. `cpu` is from calls_cpu, or NULL. The profile must have
 * detail.signatures set. */
bool call_counts_print(FILE *out, const struct profile *profile, const uint64_t *cpu, bool as_json,
                       struct error *err);

/* Prints the report's table of the top methods, if there are any. Returns false when out of
 * memory. */
bool call_counts_write(const struct printer *printer);
