/* JFR's encodings, appended to a buffer. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"

enum { VARINT_MAX = 9, STRING_NULL = 0, STRING_UTF8 = 3, STRING_UTF16 = 4 };

/* A boolean, byte below 128, long or pool id. */
void jfr_put(struct buffer *out, uint64_t value);

/* An int field: readers take a negative one in 32 bits. */
void jfr_put_int(struct buffer *out, int32_t value);

/* UTF-8 text, or JFR's null string for NULL. */
void jfr_put_string(struct buffer *out, const char *text);

void jfr_put_utf16(struct buffer *out, const uint16_t *text, size_t length);

/* Starts an event. Pass the result to jfr_end_event, which fills in the size in as few bytes as
 * it takes. */
size_t jfr_begin_event(struct buffer *out, enum jfr_type type);
void jfr_end_event(struct buffer *out, size_t start);

/* Sizes and offsets count from the chunk's start. */
struct jfr_header {
    uint64_t size, checkpoint, metadata;
    uint64_t start_nanos, duration_nanos, start_ticks, ticks_per_second;
};

/* Writes the header of a finished chunk. */
void jfr_set_header(uint8_t to[CHUNK_HEADER_SIZE], const struct jfr_header *header);

/* As jfr_begin_event, for a checkpoint. `back` is the offset from this checkpoint to the previous
 * one, or 0. The caller appends the pools. */
size_t jfr_begin_checkpoint(struct buffer *out, uint64_t ticks, int64_t back, size_t pool_count);

/* The whole metadata event, which declares the types of docs/format.md. Its id depends on
 * `recording_id`, which must differ between recordings whose pool ids can clash. */
void jfr_put_metadata(struct buffer *out, uint64_t recording_id);

/* A metadata event that declares no event, for a chunk that holds nothing. Under 140 bytes. */
void jfr_put_blank_metadata(struct buffer *out);

/* Appends the constant pools that never change (frame types, thread states, VM tags), each as type,
 * count and entries. Only the first `frame_type_count` frame types are included. Returns the number
 * of pools. */
unsigned jfr_put_fixed_pools(struct buffer *out, unsigned frame_type_count);
