/* The report's table of single locks, for the views `lock` and `blame`. */
#pragma once
#include "cli/base/json.h"
#include "cli/formats/text/printer.h"

/* Both return false when out of memory. */
bool lock_table_write(const struct printer *printer);
bool lock_table_put(json_object *report, const struct printer *printer);
