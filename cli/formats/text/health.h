/* The part of the text report that says how far the recording can be trusted. */
#pragma once
#include "cli/formats/text/printer.h"
#include <stdio.h>

/* Prints every field of sampler.Health, using the recording's own names and descriptions, so a new
 * field needs no change here. Counts whose names begin with the same word, such as `droppedBusy`
 * and `droppedWrite`, are listed together. */
void health_write(FILE *out, const struct profile *profile);

/* The report's section: one line, unless something is wrong or --health is given. */
void health_write_section(const struct printer *printer);
