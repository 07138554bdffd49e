/* The part of the text report that --reverse adds. */
#pragma once
#include "cli/report/page.h"
#include "cli/report/tally.h"

/* Prints a tree of the main callers of each leaf, among the lines from `first_line` on that have
 * its origin. Returns false when out of memory. */
bool callers_write(const struct page *page, size_t first_line, const struct tally *leaves,
                   size_t count);
