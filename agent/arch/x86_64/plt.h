/* Entries of the procedure linkage table on x86-64. */
#pragma once
#include <stdint.h>
#include <string.h>

/* The least size of an entry, which is enough to recognise it; the greatest; and the alignment. */
enum { ARCH_PLT_ENTRY_SIZE = 16, ARCH_PLT_LONGEST_ENTRY = 16, ARCH_PLT_ALIGNMENT = 16 };

static inline unsigned arch_plt_entry_size(const uint8_t code[ARCH_PLT_ENTRY_SIZE]) {
    (void)code;
    return ARCH_PLT_ENTRY_SIZE;
}

/* The address of the GOT slot that the entry at `address` jumps through, or 0. */
static inline uint64_t arch_plt_slot(const uint8_t code[ARCH_PLT_ENTRY_SIZE], uint64_t address) {
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, jump[] = {0xff, 0x25};
    size_t at = memcmp(code, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    at += code[at] == 0xf2; /* The bnd prefix. */
    if (memcmp(code + at, jump, sizeof jump) != 0)
        return 0;
    int32_t distance;
    memcpy(&distance, code + at + sizeof jump, sizeof distance);
    return address + at + sizeof jump + sizeof distance + (uint64_t)(int64_t)distance;
}
