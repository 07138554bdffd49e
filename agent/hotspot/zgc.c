#include "agent/hotspot/zgc.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/layout.h"

/* What the JVM's tables omit, from gc/z/ of JDK 21 to 27. */
enum {
    WORD = sizeof(uintptr_t),
    /* The low bits of a reference, its colour. Both remembered bits are set if it leads from an
     * old object to an old one. */
    COLOUR_BITS = 16,
    FIRST_REMAPPED_BIT = 12,
    OLD_TO_OLD = 3 << 4,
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
};

static struct {
    struct zgc_granule_map pages, forwardings[ZGC_GENERATIONS];
    struct zgc_forwarding_layout layout;
    uintptr_t offset_mask;
    uintptr_t good_mask; /* The variable's address. */
    bool is_known;
} zgc;

bool zgc_is_in_use(void) {
    /* Only the JDKs that have both kinds of ZGC have the flag. */
    const bool *is_generational = flags_address("ZGenerational");
    return flags_is_on("UseZGC") &&
           (is_generational ? *is_generational : layout_has(vm.z_good_mask));
}

/* Searches the ZHeap for its two ZGenerations, whose offsets the JVM's tables omit. Each has its
 * id, pointers to the heap's allocator and page table, and then its forwarding table. */
static void find_forwardings(uintptr_t heap) {
    for (uintptr_t at = heap + WORD; at + 4 * (uintptr_t)WORD <= heap + vm.z_heap_size;
         at += WORD) {
        struct zgc_granule_map map = zgc_forwarding_read_map(at + 2 * (uintptr_t)WORD);
        if (safe_fetch(at) == heap + vm.z_allocator &&
            safe_fetch(at + WORD) == heap + vm.z_page_table && map.size &&
            map.size <= zgc.pages.size && safe_fetch8(at - WORD) < ZGC_GENERATIONS)
            zgc.forwardings[safe_fetch8(at - WORD)] = map;
    }
}

void zgc_load(void) {
    uintptr_t heap = safe_fetch(vm.heap) + vm.z_heap, globals = safe_fetch(vm.z_globals);
    zgc.good_mask = safe_fetch(globals + vm.z_good_mask);
    if (!LAYOUT_HAS_ALL(vm.z_globals, vm.z_good_mask, vm.z_offset_mask, vm.z_heap, vm.z_heap_size,
                        vm.z_allocator, vm.z_page_table, vm.z_page_type, vm.z_page_cycle,
                        vm.z_page_range, vm.z_page_top, vm.z_range_start, vm.z_forwarding_size,
                        vm.z_forwarding_range, vm.z_forwarding_shift, vm.z_forwarding_length,
                        vm.z_forwarding_references))
        return;
    zgc.offset_mask = safe_fetch(safe_fetch(globals + vm.z_offset_mask));
    zgc.pages = zgc_forwarding_read_map(heap + vm.z_page_table);
    zgc.layout = (struct zgc_forwarding_layout){
        vm.z_forwarding_size, vm.z_forwarding_range + vm.z_range_start, vm.z_forwarding_shift,
        vm.z_forwarding_length, vm.z_forwarding_references};
    find_forwardings(heap);
    zgc.is_known = !layout_is_newer() && zgc.forwardings[ZGC_YOUNG].array &&
                   zgc.forwardings[ZGC_OLD].array &&
                   layout_has(vm.z_range_size) != layout_has(vm.z_range_end);
}

bool zgc_is_known(void) { return zgc.is_known; }

uintptr_t zgc_colour(void) { return safe_fetch(zgc.good_mask); }

/* A colour has one of four remap bits. Of that bit's index, each young relocation flips bit 0, and
 * each old one bit 1. */
static unsigned remap_index(uintptr_t colour) {
    return (unsigned)__builtin_ctzl((colour >> FIRST_REMAPPED_BIT ^ ARCH_ZGC_REMAP_XOR) | 1U << 3);
}

/* Cycles are numbered from 1, and the heap counts each as it begins. */
struct zgc_cycle zgc_cycle(enum zgc_generation generation) {
    uint32_t begun = generation == ZGC_OLD ? heap_full_collections() : heap_collections();
    return (struct zgc_cycle){begun + 1, (begun ^ remap_index(zgc_colour()) >> generation) & 1};
}

uintptr_t zgc_offset(uintptr_t address) { return address & zgc.offset_mask; }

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
    uintptr_t found = zgc_forwarding_look_up(zgc.pages, offset);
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
    uintptr_t page = zgc_forwarding_look_up(zgc.pages, offset), map = live_map_of(page);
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

/* A relocated page has its ZForwarding until the next marking ends. */
static uintptr_t forwarding_of(enum zgc_generation generation, uintptr_t offset) {
    return zgc_forwarding_look_up(zgc.forwardings[generation], offset);
}

uintptr_t zgc_forward(enum zgc_generation generation, uintptr_t offset) {
    struct zgc_location found =
        zgc_forwarding_find(&zgc.layout, forwarding_of(generation, offset), offset);
    return found.is_pending ? ZGC_UNKNOWN : found.offset;
}

/* The generation whose relocation may have moved the object, by the rule of
 * ZBarrier::remap_generation. `missed` has a bit for each generation that has begun a relocation
 * since the reference was last updated. If that is both, only one of them can have the page, except
 * that an old object's reference to an old one can outlast many young relocations. */
static enum zgc_generation generation_to_ask(uintptr_t reference, unsigned missed,
                                             uintptr_t offset) {
    if (missed != (1U << ZGC_YOUNG | 1U << ZGC_OLD))
        return missed == 1U << ZGC_YOUNG ? ZGC_YOUNG : ZGC_OLD;
    return (reference & OLD_TO_OLD) != OLD_TO_OLD && forwarding_of(ZGC_YOUNG, offset) ? ZGC_YOUNG
                                                                                      : ZGC_OLD;
}

uintptr_t zgc_resolve(uintptr_t reference, uintptr_t colour, bool *is_pending) {
    if (!(reference >> COLOUR_BITS))
        return 0; /* Even null has a colour. */
    unsigned own = remap_index(reference), missed = own ^ remap_index(colour);
    uintptr_t address = reference >> (ARCH_ZGC_ADDRESS_SHIFT + own * ARCH_ZGC_SHIFT_PER_REMAP_BIT);
    if (!missed)
        return address;
    if (!zgc.is_known)
        return ZGC_UNKNOWN;
    uintptr_t offset = zgc_offset(address);
    struct zgc_location found = zgc_forwarding_find(
        &zgc.layout, forwarding_of(generation_to_ask(reference, missed, offset), offset), offset);
    *is_pending = found.is_pending;
    return found.offset == ZGC_UNKNOWN ? ZGC_UNKNOWN : address - offset + found.offset;
}
