/* The part of the text report that --reverse adds. */
#pragma once
#include "cli/formats/text/printer.h"
#include "cli/profile/ranking.h"

/* Prints a tree of the main callers of each leaf, within the group of lines that starts at
 * `first_line`. Returns false when out of memory. */
bool callers_write(const struct printer *printer, size_t first_line, const struct ranked *leaves,
                   size_t count);
