#include "agent/hotspot/zgc_forwarding.h"

#include "agent/arch/safe_fetch.h"
#include <stdatomic.h>

enum {
    WORD = sizeof(uintptr_t),
    /* ZForwardingEntry: a bit that says it is in use, the new offset and the old index. */
    ENTRY_OFFSET_BITS = 45,
    MAX_PROBES = 4096,
};

struct zgc_granule_map zgc_forwarding_read_map(uintptr_t map) {
    return (struct zgc_granule_map){safe_fetch(map), safe_fetch(map + WORD)};
}

uintptr_t zgc_forwarding_look_up(struct zgc_granule_map map, uintptr_t offset) {
    uintptr_t granule = offset >> ZGC_GRANULE_SHIFT;
    return granule < map.size ? safe_fetch(map.array + granule * WORD) : 0;
}

/* Must match the collector's hash, which is Thomas Wang's for 32 bits: three rounds that each
 * multiply and fold. */
uint32_t zgc_forwarding_first_probe(uint32_t index) {
    uint32_t hash = index * 32767 - 1;
    hash = (hash ^ hash >> 12) * 5;
    hash = (hash ^ hash >> 4) * 2057;
    return hash ^ hash >> 16;
}

/* The page's reference count is positive while its objects are intact, negative while they slide
 * within it, and 0 once all have their entries (gc/z/zForwarding.cpp). So it is read first: if it
 * is 0, the entry must be there. */
struct zgc_location zgc_forwarding_find(const struct zgc_forwarding_layout *layout,
                                        uintptr_t forwarding, uintptr_t offset) {
    if (!forwarding)
        return (struct zgc_location){offset, false};
    bool is_intact = (int32_t)safe_fetch32(forwarding + layout->references) > 0;
    atomic_thread_fence(memory_order_acquire); /* Pairs with ZForwarding::release_page. */
    uintptr_t index = (offset - safe_fetch(forwarding + layout->start)) >>
                      safe_fetch(forwarding + layout->shift) % 64;
    uintptr_t mask = safe_fetch(forwarding + layout->length) - 1;
    uintptr_t first = zgc_forwarding_first_probe((uint32_t)index);
    for (uintptr_t probe = first; probe < first + MAX_PROBES; probe++) {
        uint64_t entry = safe_fetch(forwarding + layout->size + (probe & mask) * WORD);
        if (!(entry & 1))
            return (struct zgc_location){is_intact ? offset : ZGC_UNKNOWN, true};
        if (entry >> (1 + ENTRY_OFFSET_BITS) == index)
            return (struct zgc_location){entry >> 1 & ((UINT64_C(1) << ENTRY_OFFSET_BITS) - 1),
                                         false};
    }
    return (struct zgc_location){ZGC_UNKNOWN, false};
}
