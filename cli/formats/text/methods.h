/* The report's tables of the hottest methods, for each group of --by. */
#pragma once
#include "cli/formats/text/printer.h"
#include "cli/profile/ranking.h"

/* Returns the groups, heaviest first, each with its first line; or NULL when out of memory. The
 * caller frees them. Without --by there is one, which has no name. */
struct ranked *methods_rank_groups(const struct folded_lines *lines, size_t *count);

/* Returns false when out of memory. */
bool methods_write(const struct printer *printer);
