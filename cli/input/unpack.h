/* Opens any input as a regular file, in which the reader can seek. */
#pragma once
#include "common/error.h"

/* Opens a file, or standard input for "-". A pipe or a gzipped file is first copied, unpacked, to
 * an unlinked temporary file; if it is in no known format, only its start is copied. Sets
 * *is_one_shot if the path cannot be opened a second time. Returns the descriptor, or -1 with an
 * error that does not name the path. For damaged gzip data, gives what precedes the damage and sets
 * *warning. */
int unpack_open(const char *path, bool *is_one_shot, struct error *warning, struct error *err);
