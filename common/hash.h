/* 64-bit hashing. Signal-safe; not meant to resist an adversary. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Folds one word into a running hash. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    __extension__ typedef unsigned __int128 wide;
    wide product = (wide)(hash ^ word ^ 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + (hash << 23 | hash >> 41);
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    const uint8_t *at = bytes;
    uint64_t word = 0;
    hash = hash_word(hash, count);
    for (; count >= sizeof word; at += sizeof word, count -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_word(hash, word);
    }
    for (word = 0; count > 0; count--)
        word = word << 8 | at[count - 1];
    return hash_word(hash, word);
}
