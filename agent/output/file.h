/* The recording on disk: chunks that grow flush by flush, and are valid after each write.
 * For one thread at a time. */
#pragma once
#include "agent/jfr/flush.h"
#include "common/error.h"

struct file;

/* Creates the file at an absolute path, or with `overwrite` empties it. A file that another process
 * is recording to is left alone, and the name gets a pid suffix. Returns NULL on failure. */
struct file *file_open(const char *path, bool overwrite, struct error *err);

const char *file_path(const struct file *file);

/* The bytes in use: of the file, and of its open chunk. */
int64_t file_size(const struct file *file);
size_t file_chunk_size(const struct file *file);

/* Appends a flush; the first must have new_chunk set. The metadata, the fixed pools and the
 * checkpoint around the flush's pools are added here. On failure (a full disk, a deleted file)
 * nothing of the flush is recorded, and previous flushes stay readable. The next flush must then
 * have new_chunk set, and creates the file again if it is gone. */
bool file_append(struct file *file, const struct flush *flush, struct error *err);

/* Truncates the padding, closes the file and frees everything. Accepts NULL. */
void file_close(struct file *file);
