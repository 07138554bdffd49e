/* Finds the ends of the varints in a window of 16 bytes, without a branch for each byte. */
#pragma once
#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { VARINT_WINDOW = 16 };

static inline uint64_t varint_word(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* `at` must be the start of a varint. Returns a mask with a bit for each byte of the window that
 * ends a varint. Returns 0 if the window reaches past `end`, or holds a varint of nine bytes, whose
 * last byte has no continuation bit. */
static inline unsigned varint_ends(const uint8_t *at, const uint8_t *end) {
    const uint64_t high_bits = 0x8080808080808080U, gather = 0x0002040810204081U;
    if (end - at < VARINT_WINDOW)
        return 0;
    unsigned goes_on = (unsigned)((varint_word(at) & high_bits) * gather >> 56 |
                                  (varint_word(at + 8) & high_bits) * gather >> 56 << 8);
    unsigned runs = goes_on & goes_on >> 1;
    runs &= runs >> 2;
    return runs & runs >> 4 ? 0 : goes_on ^ 0xffffU;
}

/* Counts the bits. __builtin_popcount would be a function call on baseline x86-64, which the
 * packages are built for. */
static inline unsigned varint_count(unsigned ends) {
    ends -= ends >> 1 & 0x5555;
    ends = (ends & 0x3333) + (ends >> 2 & 0x3333);
    ends = (ends + (ends >> 4)) & 0x0f0f;
    return (ends + (ends >> 8)) & 0x1f;
}
