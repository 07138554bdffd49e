/* Encodes characters as UTF-8. The C library's iconv would need modules that a bare system lacks.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

static inline size_t utf8_size(uint32_t code) {
    return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

/* Writes utf8_size(code) bytes, and returns that number. Encodes a surrogate like any other code.
 */
static inline size_t utf8_put(uint8_t *to, uint32_t code) {
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t size = utf8_size(code);
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        to[i] = (uint8_t)(0x80 | (code & 0x3f));
    to[0] = (uint8_t)(leads[size] | code);
    return size;
}

/* The character that a pair of UTF-16 surrogates stands for. */
static inline uint32_t utf8_join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}
