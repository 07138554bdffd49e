/* Reads and writes the big-endian numbers of a class file. */
#pragma once
#include "common/buffer.h"

/* A read past the end gives zeros and sets `failed` for good, so a caller checks only once. */
struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

static inline uint16_t load_u2(const uint8_t *at) { return (uint16_t)(at[0] << 8 | at[1]); }

static inline uint32_t load_u4(const uint8_t *at) {
    return (uint32_t)load_u2(at) << 16 | load_u2(at + 2);
}

static inline size_t cursor_left(const struct cursor *in) { return (size_t)(in->end - in->at); }

/* Whether everything was read, and no more. */
static inline bool cursor_done(const struct cursor *in) { return !in->failed && in->at == in->end; }

static inline bool cursor_skip(struct cursor *in, size_t count) {
    in->failed |= count > cursor_left(in);
    in->at = in->failed ? in->end : in->at + count;
    return !in->failed;
}

/* Takes the next `count` bytes, as a cursor of their own. */
static inline struct cursor cursor_part(struct cursor *in, size_t count) {
    const uint8_t *start = in->at;
    return cursor_skip(in, count) ? (struct cursor){start, in->at, false} : *in;
}

static inline uint8_t cursor_u1(struct cursor *in) { return cursor_skip(in, 1) ? in->at[-1] : 0; }

static inline uint16_t cursor_u2(struct cursor *in) {
    return cursor_skip(in, 2) ? load_u2(in->at - 2) : 0;
}

static inline uint32_t cursor_u4(struct cursor *in) {
    return cursor_skip(in, 4) ? load_u4(in->at - 4) : 0;
}

static inline void store_number(uint8_t *at, size_t width, size_t value) {
    for (; width > 0; value >>= 8)
        at[--width] = (uint8_t)value;
}

/* Overwrites `width` bytes that were appended at `offset`, unless memory has run out. */
static inline void patch_number(struct buffer *out, size_t offset, size_t width, size_t value) {
    if (!out->failed)
        store_number(out->data + offset, width, value);
}

static inline void put_number(struct buffer *out, size_t width, size_t value) {
    if (out->capacity - out->size > width || buffer_reserve(out, width)) {
        store_number(out->data + out->size, width, value);
        out->size += width;
    }
}

static inline void put_u1(struct buffer *out, size_t value) { put_number(out, 1, value); }
static inline void put_u2(struct buffer *out, size_t value) { put_number(out, 2, value); }
static inline void put_u4(struct buffer *out, size_t value) { put_number(out, 4, value); }

static inline void put_span(struct buffer *out, const uint8_t *start, const uint8_t *end) {
    buffer_append(out, start, (size_t)(end - start));
}
