/* Reads of memory that may be gone. Signal-safe. guard_install comes first. */
#pragma once
#include "agent/capture/arch/arch.h"
#include "common/hash.h"
#include <stdbool.h>
#include <stddef.h>

/* A chain of reads goes on from a 0, and nothing is mapped there. That is the commonest fault by
 * far, so it is avoided. */
enum { PEEK_LOWEST_ADDRESS = 0x10000 };
#define PEEK(type, at) ((at) < PEEK_LOWEST_ADDRESS ? 0 : ARCH_PEEK(type, at))

/* Each gives 0 where the memory cannot be read. */
static inline uintptr_t peek(uintptr_t at) { return PEEK(uint64_t, at); }
static inline uint32_t peek32(uintptr_t at) { return PEEK(uint32_t, at); }
static inline uint16_t peek16(uintptr_t at) { return PEEK(uint16_t, at); }
static inline uint8_t peek8(uintptr_t at) { return PEEK(uint8_t, at); }

/* Returns false if any of the bytes cannot be read. */
static inline bool peek_bytes(void *to, uintptr_t from, size_t count) {
    return (from >= PEEK_LOWEST_ADDRESS || count == 0) && arch_copy(to, from, count);
}

/* A hash of the bytes, or 0 if they cannot be read. It takes little stack. */
static inline uint64_t peek_hash(uintptr_t from, size_t count) {
    uint8_t piece[128];
    uint64_t hash = 0;
    for (size_t size; count > 0; from += size, count -= size) {
        size = count < sizeof piece ? count : sizeof piece;
        if (!peek_bytes(piece, from, size))
            return 0;
        hash = hash_bytes(hash, piece, size);
    }
    return hash;
}
