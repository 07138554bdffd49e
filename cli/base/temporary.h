/* Room for recordings on their way through the tool, in TMPDIR. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <stdio.h>

/* A file with no name, or -1. */
int temporary_open(void);

/* The same to write and read through stdio, or NULL. */
FILE *temporary_stream(void);

/* Copies such a file to a .jfr there or, for want of room, in another temporary folder. */
bool temporary_keep(int fd, char path[PATH_MAX]);

/* Makes a folder for our user alone, and gives its absolute path. */
bool temporary_make_folder(char path[PATH_MAX]);

/* The error for errno after any of these, or after a write. Returns false. */
bool temporary_error(struct error *err);
