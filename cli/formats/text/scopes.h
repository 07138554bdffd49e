/* The part of the text report that lists the slowest scopes. */
#pragma once
#include "cli/formats/text/printer.h"

/* Returns false when out of memory. */
bool scopes_write(const struct printer *printer);
