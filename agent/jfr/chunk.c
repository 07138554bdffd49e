#include "agent/jfr/chunk.h"

#include "common/jfr/encode.h"
#include "common/jfr/header.h"
#include "common/units.h"

void chunk_encode_header(uint8_t to[CHUNK_HEADER_SIZE], const struct chunk *chunk, int64_t end) {
    jfr_set_header(to, &(struct jfr_header){.size = end - chunk->start,
                                            .checkpoint = chunk->checkpoint - chunk->start,
                                            .metadata = chunk->metadata - chunk->start,
                                            .start_nanos = chunk->start_nanos,
                                            .duration_nanos = chunk->duration,
                                            .start_ticks = chunk->start_ticks,
                                            .ticks_per_second = SECOND});
}

/* Checkpoints form a chain, which readers follow from the newest back. */
void chunk_put_checkpoint(struct buffer *out, int64_t at, struct chunk *chunk,
                          const struct buffer *pools, unsigned pool_count) {
    size_t start = jfr_begin_checkpoint(out, chunk->start_ticks + chunk->duration,
                                        chunk->checkpoint ? chunk->checkpoint - at : 0, pool_count);
    buffer_append(out, pools->data, pools->size);
    out->failed |= pools->failed;
    jfr_end_event(out, start);
    chunk->checkpoint = at;
}

void chunk_put_types(struct buffer *out, int64_t at, struct chunk *chunk, uint64_t recording_id) {
    struct buffer pools = {0};
    unsigned pool_count = jfr_put_fixed_pools(&pools, FRAME_TYPE_COUNT);
    size_t start = out->size;
    chunk->metadata = at;
    jfr_put_metadata(out, recording_id);
    chunk_put_checkpoint(out, at + (int64_t)(out->size - start), chunk, &pools, pool_count);
    buffer_free(&pools);
}

void chunk_put_whole(struct buffer *out, const struct flush *flush) {
    static const uint8_t room[CHUNK_HEADER_SIZE];
    struct chunk chunk = {.start = (int64_t)out->size,
                          .start_nanos = flush->start_nanos,
                          .start_ticks = flush->start_ticks,
                          .duration = flush->end_ticks - flush->start_ticks};
    buffer_append(out, room, sizeof room);
    chunk_put_types(out, (int64_t)out->size, &chunk, flush->recording_id);
    if (flush->pool_count)
        chunk_put_checkpoint(out, (int64_t)out->size, &chunk, flush->pools, flush->pool_count);
    buffer_append(out, flush->events->data, flush->events->size);
    out->failed |= flush->events->failed;
    if (out->failed)
        return;
    chunk_encode_header(out->data + chunk.start, &chunk, (int64_t)out->size);
    if (flush->is_last)
        out->data[chunk.start + HEADER_FLAGS] |= CHUNK_IS_LAST;
}
