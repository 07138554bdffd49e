/* A growable array of bytes. A failed allocation sets `failed`, so a caller can append many
 * times and check once. All zeros is an empty buffer. For one thread at a time, and never a
 * signal handler. */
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

/* Appends the text without its NUL. */
void buffer_append_text(struct buffer *buffer, const char *text);

/* Empties the buffer and clears `failed`, but keeps the memory. */
void buffer_clear(struct buffer *buffer);

/* Frees the capacity beyond `size`, unless the buffer is empty. */
void buffer_shrink(struct buffer *buffer);

void buffer_free(struct buffer *buffer);
