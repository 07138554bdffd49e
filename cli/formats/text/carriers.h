/* The report's rows about the carriers of virtual threads. */
#pragma once
#include "cli/formats/text/printer.h"
#include <json-c/json.h>

/* The row Pinned, if any thread was and the view has blocked time. */
void carriers_write_row(const struct printer *printer);

/* Adds an object for each pinning frame. Returns false when out of memory. */
bool carriers_put_pins(json_object *list, const struct printer *printer);
