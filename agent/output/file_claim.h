/* Expands the path of an output, and opens it under an exclusive flock, so that no two recordings
 * write to one place. On a thread with the private descriptor table. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <limits.h>

/* Expands a leading ~/ and %p, %h, %t, %n and %%, and makes the result absolute. `option`
 * is for the error, and `number` for %n. */
bool file_claim_expand(const char *option, const char *pattern, unsigned number,
                       char path[PATH_MAX], struct error *err);

/* Returns a close-on-exec descriptor of an empty regular file, locked until it is closed; or -1.
 * Never blocks. If another process has locked the file, or if it is not empty and `overwrite` is
 * false, it is left alone and `path` gets a suffix. */
int file_claim_open(char path[PATH_MAX], bool overwrite, struct error *err);

/* Whether another process, or another recording, has claimed that file. */
bool file_claim_is_held(const char *path);

/* As file_claim_open, for a folder. The folder is created if it is missing, and may hold files. */
int file_claim_open_folder(char path[PATH_MAX], struct error *err);

/* file_claim_open_fifo opens and locks a FIFO. While the FIFO has no reader, or has another writer,
 * it succeeds with *fd set to -1. */
bool file_claim_is_fifo(const char *path);
bool file_claim_open_fifo(const char *path, int *fd, struct error *err);

/* Writes all the bytes, or returns false with the cause in errno, which is ENOMEM if the buffer has
 * `failed`. */
bool file_claim_write(int fd, const struct buffer *bytes);

/* Unlocks and closes. Accepts -1. */
void file_claim_close(int fd);
