/* The head of the text report: what was recorded, and how much of it the view holds. */
#pragma once
#include "cli/formats/text/printer.h"

void totals_write(const struct printer *printer);

/* Prints the rows about the agent's intervals, its thread filter, and any missing time. */
void totals_write_settings(FILE *out, const struct profile *profile);

/* Warns if the kernel's ticks kept missing some threads: as a row of a report's head, or as one
 * plain line. */
void totals_write_missed_ticks(FILE *out, const struct profile *profile, bool is_row);

/* Writes a row if a file, such as one of collapsed stacks, does not say what it counts. */
void totals_write_bare_counts(FILE *out, const struct profile *profile);

/* Prints what limits the selected view: the rows Warning, Inlining and Limit, or else each as one
 * line without its label. */
void totals_write_caveats(FILE *out, const struct profile *profile, bool is_row);
