/* A growing array of bytes. A failed allocation is remembered, so a caller checks once, at the
 * end. All zeros is an empty buffer. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

/* Makes room for `count` more bytes and returns where they go, without changing `size`.
 * Returns NULL and sets `failed` when out of memory. */
uint8_t *buffer_reserve(struct buffer *buffer, size_t count);

void buffer_append(struct buffer *buffer, const void *bytes, size_t count);

/* Without its NUL. */
void buffer_append_text(struct buffer *buffer, const char *text);

/* Empties the buffer and forgets a failure; keeps the memory. */
void buffer_clear(struct buffer *buffer);

/* Gives back the room that is not in use. */
void buffer_shrink(struct buffer *buffer);

void buffer_free(struct buffer *buffer);
