/* Reads the header of a JFR chunk. jfr_set_header in encode.h writes one. */
#pragma once
#include "common/jfr/encode.h"
#include <endian.h>
#include <string.h>

/* Offsets in the header. Its numbers are big-endian. */
enum {
    HEADER_VERSION = 4, /* Major and minor, in 16 bits each. */
    HEADER_CHUNK_SIZE = 8,
    HEADER_LAST_CHECKPOINT = 16,
    HEADER_METADATA = 24,
    HEADER_START_NANOS = 32,
    HEADER_DURATION = 40,
    HEADER_START_TICKS = 48,
    HEADER_TICKS_PER_SECOND = 56,
    HEADER_STATE = 64, /* One byte, which is 0 once the chunk is finished. */
    HEADER_FLAGS = 67, /* One byte. */
};

/* The first four bytes of a chunk, with the NUL. */
#define JFR_MAGIC "FLR"

/* Whether a file that begins with these `count` bytes is JFR, of any version. */
static inline bool jfr_has_magic(const uint8_t *bytes, size_t count) {
    return count >= sizeof JFR_MAGIC && memcmp(bytes, JFR_MAGIC, sizeof JFR_MAGIC) == 0;
}

/* The 64-bit number at one of the offsets above. It is not checked. */
static inline uint64_t jfr_header_number(const uint8_t header[CHUNK_HEADER_SIZE], size_t offset) {
    uint64_t number;
    memcpy(&number, header + offset, sizeof number);
    return be64toh(number);
}
