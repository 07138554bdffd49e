/* Reads of memory that may be unmapped. Signal-safe. Call fault_guard_install first.
 *
 * These are plain loads. Where another thread writes the memory, any order that matters needs a
 * fence. */
#pragma once
#include "agent/arch/arch.h"
#include "common/hash.h"
#include <stdbool.h>
#include <stddef.h>

/* A failed read gives 0, and the next read of a pointer chain then lands just above 0. That is by
 * far the commonest fault, so such low addresses are not even tried. */
enum { SAFE_FETCH_LOWEST_ADDRESS = 0x10000 };
#define SAFE_FETCH(type, at) ((at) < SAFE_FETCH_LOWEST_ADDRESS ? 0 : ARCH_SAFE_FETCH(type, at))

/* Each gives 0 where the memory cannot be read. */
static inline uintptr_t safe_fetch(uintptr_t at) { return SAFE_FETCH(uint64_t, at); }
static inline uint32_t safe_fetch32(uintptr_t at) { return SAFE_FETCH(uint32_t, at); }
static inline uint16_t safe_fetch16(uintptr_t at) { return SAFE_FETCH(uint16_t, at); }
static inline uint8_t safe_fetch8(uintptr_t at) { return SAFE_FETCH(uint8_t, at); }

/* Returns false if any of the bytes cannot be read. */
static inline bool safe_fetch_bytes(void *to, uintptr_t from, size_t count) {
    return (from >= SAFE_FETCH_LOWEST_ADDRESS || count == 0) && arch_copy(to, from, count);
}

/* A hash of the bytes, or 0 if they cannot be read. Uses little stack. */
static inline uint64_t safe_fetch_hash(uintptr_t from, size_t count) {
    uint8_t piece[128];
    uint64_t hash = 0;
    for (size_t size; count > 0; from += size, count -= size) {
        size = count < sizeof piece ? count : sizeof piece;
        if (!safe_fetch_bytes(piece, from, size))
            return 0;
        hash = hash_bytes(hash, piece, size);
    }
    return hash;
}
