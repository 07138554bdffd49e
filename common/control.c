#include "common/control.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

void control_put(struct buffer *message, const char *key, const char *value) {
    buffer_append(message, key, strlen(key) + 1);
    buffer_append(message, value, strlen(value) + 1);
}

void control_put_number(struct buffer *message, const char *key, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    control_put(message, key, digits);
}

bool control_send(int socket, struct buffer *message) {
    buffer_append(message, "", 1);
    errno = ENOMEM;
    for (size_t sent = 0; sent < message->size && !message->failed;) {
        ssize_t count = send(socket, message->data + sent, message->size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count < 0 ? 0 : (size_t)count;
    }
    return !message->failed;
}

/* The size of the message that starts these bytes, or 0 if its end is not among them. */
static size_t whole_size(const uint8_t *bytes, size_t count) {
    bool is_key = true;
    for (const uint8_t *at = bytes, *end; (end = memchr(at, 0, count - (size_t)(at - bytes)));
         at = end + 1, is_key = !is_key)
        if (is_key && end == at)
            return (size_t)(end + 1 - bytes);
    return 0;
}

bool control_receive(int socket, struct buffer *message) {
    errno = ENOMEM;
    if (!buffer_reserve(message, CONTROL_MESSAGE_MAX))
        return false;
    while (message->size < CONTROL_MESSAGE_MAX) {
        uint8_t *room = message->data + message->size;
        ssize_t count = recv(socket, room, CONTROL_MESSAGE_MAX - message->size, MSG_PEEK);
        if (count < 0 && errno == EINTR)
            continue;
        if (count == 0)
            errno = ECONNRESET;
        if (count <= 0)
            return false;
        size_t whole = whole_size(message->data, message->size + (size_t)count);
        count = recv(socket, room, whole ? whole - message->size : (size_t)count, 0);
        message->size += count < 0 ? 0 : (size_t)count;
        if (whole && message->size == whole)
            return true;
    }
    errno = EMSGSIZE;
    return false;
}

const char *control_value(const char *key) { return key + strlen(key) + 1; }

const char *control_next(const char *key) { return control_value(control_value(key)); }

const char *control_find(const struct buffer *message, const char *wanted) {
    for (const char *key = (const char *)message->data; *key; key = control_next(key))
        if (strcmp(key, wanted) == 0)
            return control_value(key);
    return NULL;
}
