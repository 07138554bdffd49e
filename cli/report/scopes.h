/* The part of the text report that lists the slowest scopes. */
#pragma once
#include "cli/report/page.h"

/* Returns false when out of memory. */
bool scopes_write(const struct page *page);
