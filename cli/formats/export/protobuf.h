/* Appends protobuf-c messages to a buffer. */
#pragma once
#include "common/buffer.h"
#include <protobuf-c/protobuf-c.h>

/* Concatenated messages of one type parse as a single message with the fields of all. So a large
 * message can be written in parts. */
static inline void protobuf_append(struct buffer *out, const ProtobufCMessage *message) {
    uint8_t *to = buffer_reserve(out, protobuf_c_message_get_packed_size(message));
    if (to)
        out->size += protobuf_c_message_pack(message, to);
}
