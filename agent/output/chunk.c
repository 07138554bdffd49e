#include "agent/output/chunk.h"

#include "common/jfr/encode.h"
#include <string.h>

void chunk_encode_header(uint8_t to[CHUNK_HEADER_SIZE], const struct chunk *chunk, int64_t end) {
    static const uint8_t magic_and_version[] = {'F', 'L', 'R', 0, 0, 2, 0, 0};
    static const uint8_t finished_and_compressed[] = {0, 0, 0, 1};
    const int64_t words[] = {end - chunk->start,
                             chunk->checkpoint - chunk->start,
                             chunk->metadata - chunk->start,
                             chunk->start_nanos,
                             chunk->duration,
                             chunk->start_ticks,
                             1000000000};
    memcpy(to, magic_and_version, sizeof magic_and_version);
    to += sizeof magic_and_version;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        for (int shift = 56; shift >= 0; shift -= 8)
            *to++ = (uint8_t)((uint64_t)words[i] >> shift);
    memcpy(to, finished_and_compressed, sizeof finished_and_compressed);
}

/* Checkpoints form a chain, which readers follow from the newest back. */
void chunk_put_checkpoint(struct buffer *out, int64_t at, struct chunk *chunk,
                          const struct buffer *pools, unsigned pool_count) {
    size_t start = jfr_begin_event(out, JFR_CHECKPOINT);
    jfr_put(out, (uint64_t)(chunk->start_ticks + chunk->duration));
    jfr_put(out, 0); /* Duration */
    jfr_put(out, chunk->checkpoint ? (uint64_t)(chunk->checkpoint - at) : 0);
    jfr_put(out, 0); /* Flags */
    jfr_put(out, pool_count);
    buffer_append(out, pools->data, pools->size);
    out->failed |= pools->failed;
    jfr_end_event(out, start);
    chunk->checkpoint = at;
}

void chunk_put_types(struct buffer *out, int64_t at, struct chunk *chunk) {
    struct buffer pools = {0};
    unsigned pool_count = jfr_put_fixed_pools(&pools);
    size_t start = out->size;
    chunk->metadata = at;
    jfr_put_metadata(out);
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
    chunk_put_types(out, (int64_t)out->size, &chunk);
    if (flush->pool_count)
        chunk_put_checkpoint(out, (int64_t)out->size, &chunk, flush->pools, flush->pool_count);
    buffer_append(out, flush->events->data, flush->events->size);
    out->failed |= flush->events->failed;
    if (out->failed)
        return;
    chunk_encode_header(out->data + chunk.start, &chunk, (int64_t)out->size);
    if (flush->is_last)
        out->data[chunk.start + CHUNK_HEADER_SIZE - 1] |= CHUNK_IS_LAST;
}
