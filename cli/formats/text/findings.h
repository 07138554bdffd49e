/* The report's first section. */
#pragma once
#include "cli/formats/text/printer.h"

/* Returns false when out of memory. */
bool findings_write(const struct printer *printer);
