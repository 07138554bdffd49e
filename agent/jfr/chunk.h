/* The parts of a JFR chunk around its events. */
#pragma once
#include "agent/jfr/flush.h"
#include "common/control.h"
#include "common/jfr/schema.h"

/* `start`, `metadata` and `checkpoint` are offsets in the file. */
struct chunk {
    int64_t start, metadata, checkpoint;
    int64_t start_nanos, start_ticks, duration;
};

void chunk_encode_header(uint8_t to[CHUNK_HEADER_SIZE], const struct chunk *chunk, int64_t end);

/* Both append to `out` bytes that will lie at the file offset `at`, and record their offsets in
 * *chunk. chunk_put_types writes the metadata and a checkpoint with the fixed pools;
 * chunk_put_checkpoint writes a checkpoint with the given pools. */
void chunk_put_types(struct buffer *out, int64_t at, struct chunk *chunk, uint64_t recording_id);
void chunk_put_checkpoint(struct buffer *out, int64_t at, struct chunk *chunk,
                          const struct buffer *pools, unsigned pool_count);

/* Appends a finished chunk that holds this one flush. */
void chunk_put_whole(struct buffer *out, const struct flush *flush);
