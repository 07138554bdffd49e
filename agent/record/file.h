/* The recording on disk: chunks that grow flush by flush, and are valid after each write.
 * For one thread at a time. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"

struct file;

/* What one flush adds. Ticks are nanoseconds on the recording's own clock. */
struct flush {
    const struct buffer *events; /* Whole events. */
    const struct buffer *pools;  /* Constant pools, each as type, count and entries. */
    unsigned pool_count;
    bool new_chunk;      /* Start a chunk with these, instead of adding to the open one. */
    int64_t start_ticks; /* With new_chunk: when the chunk begins, */
    int64_t start_nanos; /* and that moment as nanoseconds since 1970. */
    int64_t end_ticks;
};

/* Expands %p, %h, %t and %n in the pattern, makes the path absolute, and creates or empties the
 * file. A file that another process is recording to is left alone, and the name gets a pid
 * suffix. Returns NULL on failure. */
struct file *file_open(const char *pattern, struct error *err);

const char *file_path(const struct file *file);

/* The bytes in the open chunk. */
size_t file_chunk_size(const struct file *file);

/* Adds a flush; the first must have new_chunk set. Metadata, the fixed pools and the checkpoint
 * around the pools are added here. On failure (a full disk, a deleted file) none of the flush is
 * recorded, earlier ones stay readable, and the next one must have new_chunk set; it creates
 * the file again if that is gone. */
bool file_append(struct file *file, const struct flush *flush, struct error *err);

/* Cuts off the spare room and frees everything. Accepts NULL. */
void file_close(struct file *file);
