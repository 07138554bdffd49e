#include "common/buffer.h"

#include <stdlib.h>
#include <string.h>

uint8_t *buffer_reserve(struct buffer *buffer, size_t count) {
    if (!buffer->data || count > buffer->capacity - buffer->size) {
        size_t capacity = buffer->size + count + buffer->capacity / 2 + 64;
        uint8_t *data = count < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t count) {
    uint8_t *room = count ? buffer_reserve(buffer, count) : NULL;
    if (room) {
        memcpy(room, bytes, count);
        buffer->size += count;
    }
}

void buffer_append_text(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_clear(struct buffer *buffer) {
    buffer->size = 0;
    buffer->failed = false;
}

void buffer_shrink(struct buffer *buffer) {
    uint8_t *data = buffer->size ? realloc(buffer->data, buffer->size) : NULL;
    if (data) {
        buffer->data = data;
        buffer->capacity = buffer->size;
    }
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
