/* The last step of `record`, `dump` and `run`, whose samples may exist nowhere else. */
#pragma once
#include "cli/formats/convert.h"

/* As convert_finish, while the signals that end the tool are blocked. A reader that has gone is a
 * failure, as is one that has stalled when such a signal comes. */
bool result_write(struct conversion *conversion, char *path, const char *name, struct error *err);

/* After that has failed: prints *err, and replaces it with where the recording is, and the command
 * that makes the result from it. Returns false. */
bool result_report_saved(const struct conversion *conversion, const char *path, struct error *err);
