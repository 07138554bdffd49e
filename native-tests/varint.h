/* A decoder of JFR's integers that shares no code with the encoder under test. */
#pragma once
#include <stdint.h>

static inline uint64_t take_varint(const uint8_t **at) {
    uint64_t value = 0;
    for (int shift = 0; shift < 56; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return value | (uint64_t) * (*at)++ << 56;
}
