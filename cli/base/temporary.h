/* Temporary files and folders in TMPDIR. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

/* Returns the descriptor of an unlinked file, or -1. Without TMPDIR and /tmp, it is in memory. */
int temporary_open(void);

/* As temporary_open, as a stdio stream for writing and reading; or NULL. */
FILE *temporary_stream(void);

/* Copies an unlinked file to a named .jfr file, and sets `path`. If TMPDIR has no room, tries other
 * temporary folders. */
bool temporary_keep(int fd, char path[PATH_MAX]);

/* Makes a folder that only our user can access, and sets `path` to its absolute path. */
bool temporary_make_folder(char path[PATH_MAX]);

/* Sets the error from errno, after one of these functions or a write to such a file has failed.
 * Returns false. */
bool temporary_error(struct error *err);

/* A number for the name of a file that is created exclusively, in a folder that is not TMPDIR. */
uint64_t temporary_random(void);
