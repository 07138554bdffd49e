/* The folder that the tool is installed in. */
#pragma once
#include <limits.h>
#include <stdbool.h>

/* Sets `path` to that of a file such as "lib/libsampler.so", and returns whether it can be read.
 * Sets errno if not. Needs no /proc. */
bool installation_find(const char *name, char path[PATH_MAX]);

/* Undoes what a package's wrapper has changed in the environment. */
void installation_restore_environment(void);
