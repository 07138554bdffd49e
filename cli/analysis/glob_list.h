/* Matches names against the lists of globs in this folder's tables. */
#pragma once
#include <stdbool.h>

/* The globs are separated by spaces. Only '*' is special in them. */
bool glob_list_matches(const char *globs, const char *name);
