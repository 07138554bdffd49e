/* Reads a file of any format that the tool knows. Its first bytes tell the format, not its name. */
#pragma once
#include "cli/jfr/read.h"

/* Whether a file that starts like this is worth unpacking. Give it the first IMPORT_START_BYTES, or
 * the whole of a shorter file. */
bool any_format_accepts(const uint8_t *start, size_t count);

/* As read_recording. `name` is what reports call a file that names no JVM. */
bool any_format_read(struct profile *profile, int fd, const char *name, struct copy *copy,
                     struct error *warning, struct error *err);
