#include "agent/hotspot/zgc_single.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/layout.h"

/* A reference is an offset, and above that the bits Marked0, Marked1, Remapped and Finalizable. The
 * heap is mapped once for each of the first three. */
enum { REMAPPED_BIT = 2 };

/* JDK 11 has a fixed size of offsets, and a forwarding table in each ZPage. An entry there is the
 * new offset and the old index, or all ones. */
enum { JAVA_11_OFFSET_BITS = 42, PAGE_IS_RELOCATING = 1, SMALL_PAGE = 0, MEDIUM_SHIFT = 12 };

static struct {
    uintptr_t offset_mask;
    uintptr_t weak_bad_mask; /* The variable's address. */
    struct zgc_granule_map forwardings;
    struct zgc_forwarding_layout layout;
    struct zgc_granule_map pages; /* This and the next are for JDK 11 only. */
    unsigned small_shift;
} zgc;

void zgc_single_load(void) {
    if (!LAYOUT_HAS_ALL(vm.old_z_globals, vm.old_z_weak_bad_mask, vm.old_z_heap))
        return;
    uintptr_t globals = safe_fetch(vm.old_z_globals), heap = safe_fetch(vm.heap) + vm.old_z_heap;
    zgc.weak_bad_mask = safe_fetch(globals + vm.old_z_weak_bad_mask);
    zgc.offset_mask = layout_has(vm.old_z_offset_mask)
                          ? safe_fetch(safe_fetch(globals + vm.old_z_offset_mask))
                          : (UINT64_C(1) << JAVA_11_OFFSET_BITS) - 1;
    if (LAYOUT_HAS_ALL(vm.old_z_forwardings, vm.old_z_forwarding_size, vm.old_z_forwarding_range,
                       vm.old_z_forwarding_shift, vm.old_z_forwarding_length,
                       vm.old_z_forwarding_references)) {
        zgc.forwardings = zgc_forwarding_read_map(heap + vm.old_z_forwardings);
        zgc.layout = (struct zgc_forwarding_layout){
            vm.old_z_forwarding_size, vm.old_z_forwarding_range, vm.old_z_forwarding_shift,
            vm.old_z_forwarding_length, vm.old_z_forwarding_references};
    } else if (LAYOUT_HAS_ALL(vm.old_z_pages, vm.old_z_page_forwarding, vm.old_z_small_shift,
                              vm.z_page_type, vm.z_page_range)) {
        zgc.pages = (struct zgc_granule_map){(zgc.offset_mask + 1) >> ZGC_GRANULE_SHIFT,
                                             safe_fetch(heap + vm.old_z_pages)};
        zgc.small_shift = safe_fetch32(safe_fetch(globals + vm.old_z_small_shift)) % 64;
    }
}

/* This mask has the colours of references whose objects may have moved. */
uintptr_t zgc_single_colour(void) { return safe_fetch(zgc.weak_bad_mask); }

static struct zgc_location find_in_page(uintptr_t offset) {
    uintptr_t tagged = zgc_forwarding_look_up(zgc.pages, offset);
    if (!(tagged & PAGE_IS_RELOCATING))
        return (struct zgc_location){tagged ? offset : ZGC_UNKNOWN, false};
    uintptr_t page = tagged - PAGE_IS_RELOCATING, table = page + vm.old_z_page_forwarding;
    uintptr_t entries = safe_fetch(table), size = safe_fetch(table + sizeof entries);
    uintptr_t index =
        (offset - safe_fetch(page + vm.z_page_range)) >>
        (safe_fetch8(page + vm.z_page_type) == SMALL_PAGE ? zgc.small_shift : MEDIUM_SHIFT);
    uintptr_t first = zgc_forwarding_first_probe((uint32_t)index);
    for (uintptr_t i = 0; i < size && i <= UINT16_MAX; i++) {
        uint64_t entry = safe_fetch(entries + ((first + i) & (size - 1)) * sizeof entry);
        if (entry == UINT64_MAX)
            return (struct zgc_location){offset, true};
        if (entry >> JAVA_11_OFFSET_BITS == index)
            return (struct zgc_location){entry & zgc.offset_mask, false};
    }
    return (struct zgc_location){ZGC_UNKNOWN, false};
}

/* The address is always in the Remapped view, so that two references to one object give the same.
 */
uintptr_t zgc_single_resolve(uintptr_t reference, uintptr_t colour, bool *is_pending) {
    struct zgc_location found = {reference & zgc.offset_mask, false};
    if (!reference || !zgc.offset_mask)
        return reference ? ZGC_UNKNOWN : 0;
    if (reference & colour)
        found = zgc.forwardings.array
                    ? zgc_forwarding_find(&zgc.layout,
                                          zgc_forwarding_look_up(zgc.forwardings, found.offset),
                                          found.offset)
                    : find_in_page(found.offset);
    *is_pending = found.is_pending;
    return found.offset == ZGC_UNKNOWN ? ZGC_UNKNOWN
                                       : found.offset | (zgc.offset_mask + 1) << REMAPPED_BIT;
}
