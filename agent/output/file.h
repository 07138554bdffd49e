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

/* Adds a flush; the first must have new_chunk set. Metadata, the fixed pools and the checkpoint
 * around the pools are added here. On failure (a full disk, a deleted file) none of the flush is
 * recorded, earlier ones stay readable, and the next one must have new_chunk set; it creates
 * the file again if that is gone. */
bool file_append(struct file *file, const struct flush *flush, struct error *err);

/* Cuts off the spare room and frees everything. Accepts NULL. */
void file_close(struct file *file);
