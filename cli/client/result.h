/* Writes the result of `record`, `dump` and `run`. Their samples may exist nowhere else, so a
 * failure must not lose them. */
#pragma once
#include "cli/formats/convert.h"

/* As convert_finish, for use while the signals that end the tool are blocked. Fails if the output's
 * reader has gone, or if it has stalled when such a signal arrives. */
bool result_write(struct conversion *conversion, char *path, const char *name, struct error *err);

/* For use after result_write has failed. Prints *err, then replaces it with a message that names
 * the saved recording at `path` and the command that converts it. Returns false. */
bool result_report_saved(const struct conversion *conversion, const char *path, struct error *err);
