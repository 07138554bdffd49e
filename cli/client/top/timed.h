/* The table of timed calls in `top`. */
#pragma once
#include "cli/client/top/table.h"

/* Fills in the table's `timed`. Returns false when out of memory. */
bool top_timed_rank(struct top_table *table);

struct top_line top_timed_heading(const struct top_table *table);
struct top_line top_timed_row(const struct top_table *table, size_t row, size_t columns);
