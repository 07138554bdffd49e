/* What the report says of the operating system: the CPU quota, the machine's load, and the system
 * calls in which threads were blocked. */
#pragma once
#include "cli/base/json.h"
#include "cli/formats/text/printer.h"

/* Rows of Totals. */
void system_write_cpu_load(FILE *out, const struct profile *profile);

/* These two return false when out of memory. */
bool system_write_calls(const struct printer *printer);
bool system_put_json(json_object *all, const struct printer *printer);
