/* Makes a path into a regular file that the reader can go back and forth in. */
#pragma once
#include "common/error.h"

/* Opens a file, or standard input for "-". A pipe or a gzipped file is first copied, unpacked, to
 * a nameless temporary file; of what is no recording, only the start. *is_one_shot says that it
 * cannot be opened again. Returns the descriptor, or -1 with an error that does not name the path.
 * Damaged gzip gives what comes before the damage, and a line in *warning. */
int unpack_open(const char *path, bool *is_one_shot, struct error *warning, struct error *err);
