/* Groups threads into pools by their names. */
#pragma once
#include "cli/analysis/analysis.h"

/* Sets analysis->pools, pool_of_thread and latest_thread, once the rows are described. Returns
 * false when out of memory. */
bool pools_build(struct analysis *analysis);
