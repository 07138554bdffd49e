/* What the report says of the times in which the JVM, or some of its threads, stood still. */
#pragma once
#include "cli/base/json.h"
#include "cli/formats/text/printer.h"

/* The rows of Totals. */
void pause_rows_write_totals(const struct printer *printer);

/* The tables of safepoints and of collections. Both return false when out of memory. */
bool pause_rows_write_tables(const struct printer *printer);
bool pause_rows_put_json(json_object *report, const struct printer *printer);
