/* Finds a recording's name, and takes the file of that name for this process alone. */
#pragma once
#include "common/error.h"
#include <limits.h>

/* Expands a leading ~/ and %p, %h, %t, %n and %%, and makes the result absolute. */
bool claim_expand(const char *pattern, char path[PATH_MAX], struct error *err);

/* Returns a close-on-exec descriptor of an empty regular file, locked until it is closed, or -1.
 * Never blocks. A file that another process has locked is left alone, as is, without `overwrite`,
 * one that is not empty; `path` then gets a suffix. */
int claim_file(char path[PATH_MAX], bool overwrite, struct error *err);
