/* HotSpot's compressed integers (UNSIGNED5), as in its debug information and line tables. */
#pragma once
#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/layout.h"

/* Signal-safe. Reads one number and advances *at. */
static inline uint32_t unsigned5_read(uintptr_t *at) {
    enum { FIRST_CONTINUING_BYTE = 192, BITS = 6, LAST_SHIFT = 4 * BITS };
    uint32_t excluded = vm.java_version >= 20; /* From then on, no byte is 0. */
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += BITS) {
        uint32_t byte = safe_fetch8((*at)++);
        value += (byte - excluded) << shift;
        if (byte < FIRST_CONTINUING_BYTE || shift == LAST_SHIFT)
            return value;
    }
}

static inline int32_t unsigned5_read_signed(uintptr_t *at) {
    uint32_t folded = unsigned5_read(at);
    return (int32_t)((folded >> 1) ^ (0U - (folded & 1)));
}
