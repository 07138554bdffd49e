#include "agent/hotspot/zgc.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/layout.h"

/* What the JVM's tables omit, from gc/z/ of JDK 21 to 25. */
enum {
    WORD = sizeof(uintptr_t),
    GRANULE_SHIFT = 21,
    FIRST_REMAPPED_BIT = 12,
    /* Offsets in a ZPage from its type field. The live map follows the page's top field. */
    PAGE_GENERATION = 1,
    PAGE_AGE = 2,
    OLD_AGE = 15,
    /* Offsets in a ZLiveMap from its cycle number. */
    MAP_LIVE_SEGMENTS = 2 * WORD,
    MAP_BITS = 4 * WORD,
    MAP_BIT_COUNT = 5 * WORD,
    MAP_SEGMENT_SHIFT = 7 * WORD,
    SEGMENTS = 64,
    /* From this version on, a segment's size and shift precede the cycle number. */
    FIRST_JAVA_WITH_SEGMENTS_FIRST = 25,
    /* ZForwardingEntry: a bit that says it is in use, the new offset and the old index. */
    ENTRY_OFFSET_BITS = 45,
    MAX_PROBES = 4096,
};

/* A ZGranuleMap: an array with a pointer for each granule of the heap. */
struct granule_map {
    uintptr_t size, array;
};

static struct {
    struct granule_map pages, forwardings[ZGC_GENERATIONS];
    uintptr_t offset_mask;
    uintptr_t good_mask; /* The variable's address. */
} zgc;

bool zgc_is_in_use(void) {
    /* JDK 24 removed both the non-generational ZGC and the flag. */
    return flags_is_on("UseZGC") && vm.java_version >= 21 &&
           (vm.java_version >= 24 || flags_is_on("ZGenerational"));
}

static struct granule_map read_map(uintptr_t map) {
    return (struct granule_map){safe_fetch(map), safe_fetch(map + vm.z_granule_array)};
}

/* Searches the ZHeap for its two ZGenerations, whose offsets the JVM's tables omit. Each has its
 * id, pointers to the heap's allocator and page table, and then its forwarding table. */
static void find_forwardings(uintptr_t heap) {
    for (uintptr_t at = heap + WORD; at + 4 * (uintptr_t)WORD <= heap + vm.z_heap_size;
         at += WORD) {
        struct granule_map map = read_map(at + 2 * (uintptr_t)WORD);
        if (safe_fetch(at) == heap + vm.z_allocator &&
            safe_fetch(at + WORD) == heap + vm.z_page_table && map.size &&
            map.size <= zgc.pages.size && safe_fetch8(at - WORD) < ZGC_GENERATIONS)
            zgc.forwardings[safe_fetch8(at - WORD)] = map;
    }
}

bool zgc_load(void) {
    if (!LAYOUT_HAS_ALL(vm.z_globals, vm.z_good_mask, vm.z_offset_mask, vm.z_heap, vm.z_heap_size,
                        vm.z_allocator, vm.z_page_table, vm.z_granule_array, vm.z_page_type,
                        vm.z_page_cycle, vm.z_page_range, vm.z_page_top, vm.z_range_start,
                        vm.z_forwarding_size, vm.z_forwarding_range, vm.z_forwarding_shift,
                        vm.z_forwarding_length))
        return false;
    uintptr_t heap = safe_fetch(vm.heap) + vm.z_heap, globals = safe_fetch(vm.z_globals);
    zgc.offset_mask = safe_fetch(safe_fetch(globals + vm.z_offset_mask));
    zgc.good_mask = safe_fetch(globals + vm.z_good_mask);
    zgc.pages = read_map(heap + vm.z_page_table);
    find_forwardings(heap);
    return zgc.forwardings[ZGC_YOUNG].array && zgc.forwardings[ZGC_OLD].array &&
           layout_has(vm.z_range_size) != layout_has(vm.z_range_end);
}

/* Cycles are numbered from 1, and the heap counts each as it begins. One of the four remap bits is
 * the good colour. Of that bit's index, each young relocation flips bit 0, and each old one bit
 * 1. */
struct zgc_cycle zgc_cycle(enum zgc_generation generation) {
    uint32_t begun = generation == ZGC_OLD ? heap_full_collections() : heap_collections();
    uintptr_t remap_bits = safe_fetch(zgc.good_mask) >> FIRST_REMAPPED_BIT ^ ARCH_ZGC_REMAP_XOR;
    uint32_t colour = (uint32_t)__builtin_ctzl(remap_bits | 1U << 4);
    return (struct zgc_cycle){begun + 1, (begun ^ colour >> generation) & 1};
}

uintptr_t zgc_offset(uintptr_t address) { return address & zgc.offset_mask; }

static uintptr_t look_up(struct granule_map map, uintptr_t offset) {
    uintptr_t granule = offset >> GRANULE_SHIFT;
    return granule < map.size ? safe_fetch(map.array + granule * WORD) : 0;
}

static uintptr_t size_of(uintptr_t range) {
    return layout_has(vm.z_range_size)
               ? safe_fetch(range + vm.z_range_size)
               : safe_fetch(range + vm.z_range_end) - safe_fetch(range + vm.z_range_start);
}

static uintptr_t live_map_of(uintptr_t page) {
    return page + vm.z_page_top + WORD +
           (vm.java_version < FIRST_JAVA_WITH_SEGMENTS_FIRST ? 0 : WORD);
}

/* Checks the assumed layout, through two fields that state the segment size in different ways. */
static bool is_live_map(uintptr_t map) {
    if (vm.java_version < FIRST_JAVA_WITH_SEGMENTS_FIRST)
        return safe_fetch(map + MAP_BIT_COUNT) == (uintptr_t)SEGMENTS
                                                      << safe_fetch32(map + MAP_SEGMENT_SHIFT) % 32;
    return safe_fetch32(map - WORD) == 1U << safe_fetch32(map - WORD / 2) % 32;
}

bool zgc_read_page(uintptr_t offset, struct zgc_page *page) {
    uintptr_t found = look_up(zgc.pages, offset);
    if (!found || !is_live_map(live_map_of(found)))
        return false;
    page->generation =
        safe_fetch8(found + vm.z_page_type + PAGE_AGE) == OLD_AGE ? ZGC_OLD : ZGC_YOUNG;
    page->is_new = safe_fetch32(found + vm.z_page_cycle) == zgc_cycle(page->generation).number;
    return safe_fetch8(found + vm.z_page_type + PAGE_GENERATION) == page->generation;
}

/* ZGC clears a segment of the live map only when it marks the first object there. So the bits of
 * other segments are stale. */
bool zgc_is_marked(enum zgc_generation generation, uintptr_t offset) {
    uintptr_t page = look_up(zgc.pages, offset), map = live_map_of(page);
    if (!page || safe_fetch8(page + vm.z_page_type + PAGE_GENERATION) != generation ||
        safe_fetch32(map) != zgc_cycle(generation).number)
        return false;
    uintptr_t range = page + vm.z_page_range, size = size_of(range);
    uintptr_t within = offset - safe_fetch(range + vm.z_range_start),
              count = safe_fetch(map + MAP_BIT_COUNT);
    if (within >= size || !(safe_fetch(map + MAP_LIVE_SEGMENTS) >> within * SEGMENTS / size & 1))
        return false;
    uintptr_t bit = within * count / size;
    return safe_fetch8(safe_fetch(map + MAP_BITS) + bit / 8) >> bit % 8 & 1;
}

/* Must match the collector's hash, which is Thomas Wang's for 32 bits: three rounds that each
 * multiply and fold. */
static uint32_t first_probe(uint32_t index) {
    uint32_t hash = index * 32767 - 1;
    hash = (hash ^ hash >> 12) * 5;
    hash = (hash ^ hash >> 4) * 2057;
    return hash ^ hash >> 16;
}

/* A relocated page has a hash table after its ZForwarding, until the next marking ends. */
uintptr_t zgc_forward(enum zgc_generation generation, uintptr_t offset) {
    uintptr_t forwarding = look_up(zgc.forwardings[generation], offset);
    if (!forwarding)
        return offset;
    uintptr_t start = safe_fetch(forwarding + vm.z_forwarding_range + vm.z_range_start);
    uintptr_t index = (offset - start) >> safe_fetch(forwarding + vm.z_forwarding_shift) % 64;
    uintptr_t mask = safe_fetch(forwarding + vm.z_forwarding_length) - 1;
    uintptr_t first = first_probe((uint32_t)index);
    for (uintptr_t probe = first; probe < first + MAX_PROBES; probe++) {
        uint64_t entry = safe_fetch(forwarding + vm.z_forwarding_size + (probe & mask) * WORD);
        if (!(entry & 1))
            break;
        if (entry >> (1 + ENTRY_OFFSET_BITS) == index)
            return entry >> 1 & ((UINT64_C(1) << ENTRY_OFFSET_BITS) - 1);
    }
    return ZGC_UNKNOWN;
}
