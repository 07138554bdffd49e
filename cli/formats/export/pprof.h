/* The parts of a pprof file that `push` shares with `convert`. */
#pragma once
#include "cli/base/gzip.h"
#include "cli/formats/export/catalog.h"
#include <pprof.pb-c.h>

Pprof__ValueType pprof_value_type(struct catalog *catalog, struct value_type names);

/* Writes the locations, functions and strings. Call it after the last sample, since samples add to
 * them. */
void pprof_put_tables(struct gzip *gzip, const struct catalog *catalog);
