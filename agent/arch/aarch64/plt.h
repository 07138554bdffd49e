/* Entries of the procedure linkage table on arm64. */
#pragma once
#include <stdint.h>
#include <string.h>

enum { ARCH_PLT_ENTRY_SIZE = 16, ARCH_PLT_LONGEST_ENTRY = 24, ARCH_PLT_ALIGNMENT = 8 };

/* An entry with `bti c` or `autia1716` is the longer. The other ends with `br x17`. */
static inline unsigned arch_plt_entry_size(const uint8_t code[ARCH_PLT_ENTRY_SIZE]) {
    uint32_t last;
    memcpy(&last, code + ARCH_PLT_ENTRY_SIZE - sizeof last, sizeof last);
    return last == 0xd61f0220 ? ARCH_PLT_ENTRY_SIZE : ARCH_PLT_LONGEST_ENTRY;
}

/* An entry begins with `adrp x16, page` and `ldr x17, [x16, offset]`, perhaps after `bti c`. */
static inline uint64_t arch_plt_slot(const uint8_t code[ARCH_PLT_ENTRY_SIZE], uint64_t address) {
    uint32_t words[ARCH_PLT_ENTRY_SIZE / sizeof(uint32_t)];
    memcpy(words, code, sizeof words);
    size_t at = words[0] == 0xd503245f;
    uint32_t page = words[at], load = words[at + 1];
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = (int64_t)((int32_t)(page << 8) >> 13) * 4 + (page >> 29 & 3);
    return (((address + at * sizeof *words) >> 12) + (uint64_t)pages) * 4096 +
           (load >> 10 & 0xfff) * sizeof(uint64_t);
}
