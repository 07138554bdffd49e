/* Compares two recordings and writes the result. */
#pragma once
#include "cli/formats/convert.h"

/* `conversion` comes from convert_choose with diff_formats. `paths` are BEFORE and AFTER, each a
 * file or folder. `fail_above` is in percentage points, or negative for no limit. Prints its
 * warnings, and sets *err unless it returns STATUS_DONE. */
enum exit_status compare_files(const struct conversion *conversion, char *const paths[2],
                               enum normalize normalize, double fail_above, struct error *err);
