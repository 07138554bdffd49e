/* Finds a recording's name, and takes the file of that name for this process alone. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <limits.h>

/* Expands a leading ~/ and %p, %h, %t, %n and %%, and makes the result absolute. `option`
 * is for the error, and `number` for %n. */
bool claim_expand(const char *option, const char *pattern, unsigned number, char path[PATH_MAX],
                  struct error *err);

/* Returns a close-on-exec descriptor of an empty regular file, locked until it is closed, or -1.
 * Never blocks. A file that another process has locked is left alone, as is, without `overwrite`,
 * one that is not empty; `path` then gets a suffix. */
int claim_file(char path[PATH_MAX], bool overwrite, struct error *err);

/* Whether another process, or another recording, has claimed that file. */
bool claim_is_held(const char *path);

/* The same as claim_file for a folder, which is made if it is missing, and may hold files. */
int claim_folder(char path[PATH_MAX], struct error *err);

/* The same for a FIFO, but *fd is -1, which is no failure, while it has no reader or another
 * writer. */
bool claim_is_fifo(const char *path);
bool claim_fifo(const char *path, int *fd, struct error *err);

/* Writes all the bytes, or returns false with the cause in errno: ENOMEM if they are not whole. */
bool claim_write(int fd, const struct buffer *bytes);

/* Unlocks and closes. Accepts -1. */
void claim_release(int fd);
