/* Room for recordings on their way through the tool, in TMPDIR. */
#pragma once
#include "common/error.h"
#include <limits.h>

/* A file with no name, or -1. */
int temporary_open(void);

/* Makes a folder for this user alone, and gives its absolute path. */
bool temporary_make_folder(char path[PATH_MAX]);

/* The error for errno after either, or after a write. Returns false. */
bool temporary_refuse(struct error *err);
