/* Lets protobuf-c pack into a buffer. */
#pragma once
#include "common/buffer.h"
#include <protobuf-c/protobuf-c.h>

/* Messages of one type that follow one another read as one, which has the fields of all. */
static inline void protobuf_append(struct buffer *out, const ProtobufCMessage *message) {
    uint8_t *to = buffer_reserve(out, protobuf_c_message_get_packed_size(message));
    if (to)
        out->size += protobuf_c_message_pack(message, to);
}
