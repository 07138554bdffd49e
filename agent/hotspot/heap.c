#include "agent/hotspot/heap.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "common/hash.h"
#include <stdatomic.h>

enum { FORWARDED = 3, MARK_BYTES = 8, FIRST_JAVA_WITH_PACKED_ARRAYS = 23 };

static struct {
    bool is_narrow, forwards;
    uintptr_t bad_mask, shift; /* Addresses of ZGC's variables, or 0. */
    uintptr_t array_length, array_bytes;
} heap;

void heap_load(void) {
    if (!layout_has(vm.thread_virtual))
        return;
    heap.is_narrow = flags_is_on("UseCompressedOops");
    heap.forwards = flags_is_on("UseShenandoahGC");
    if (flags_is_on("UseZGC") && layout_has(vm.old_z_globals) && !flags_is_on("ZGenerational")) {
        heap.bad_mask = safe_fetch(safe_fetch(vm.old_z_globals) + vm.old_z_bad_mask);
    } else if (flags_is_on("UseZGC")) {
        heap.bad_mask = safe_fetch(safe_fetch(vm.z_globals) + vm.z_bad_mask);
        heap.shift = safe_fetch(safe_fetch(vm.z_globals) + vm.z_shift);
    }
    heap.array_length = MARK_BYTES;
    if (!flags_is_on("UseCompactObjectHeaders"))
        heap.array_length += flags_is_on("UseCompressedClassPointers") ? 4 : 8;
    heap.array_bytes = heap.array_length + sizeof(uint32_t);
    if (vm.java_version < FIRST_JAVA_WITH_PACKED_ARRAYS)
        heap.array_bytes += heap.array_bytes % 8;
}

/* Readers use the counts of collections as the sequence number of a seqlock, so no load may move
 * across this one. The fences pair with those of the safepoint in which the VM thread counts. */
static uint32_t read_count(uintptr_t offset) {
    atomic_thread_fence(memory_order_acquire);
    uint32_t count = safe_fetch32(safe_fetch(vm.heap) + offset);
    atomic_thread_fence(memory_order_acquire);
    return count;
}

uint32_t heap_collections(void) { return read_count(vm.heap_collections); }

/* The JVM's tables omit _total_full_collections, which is the field after _total_collections. */
uint32_t heap_full_collections(void) { return read_count(vm.heap_collections + sizeof(uint32_t)); }

uint64_t heap_epoch(void) {
    /* Finishes the caller's reads of the heap. Pairs with the safepoint that begins a pause. */
    atomic_thread_fence(memory_order_acquire);
    if (safe_fetch8(safe_fetch(vm.heap) + vm.heap_paused))
        return 0;
    uint64_t colour = heap.bad_mask ? safe_fetch(heap.bad_mask) : 0;
    return hash_word(heap_collections(), colour) | 1;
}

/* Turns a stored reference into the object's present address. ZGC gives a bad colour to a reference
 * whose object may have moved. Shenandoah leaves a forwarding address in the old copy, which stays
 * until all references are updated. */
static uintptr_t resolve(uintptr_t reference) {
    if (heap.shift && !(reference >> safe_fetch(heap.shift)))
        return 0; /* Even null has a colour. */
    if (heap.bad_mask && (reference & safe_fetch(heap.bad_mask)))
        return HEAP_UNKNOWN;
    if (heap.shift)
        return reference >> safe_fetch(heap.shift);
    uintptr_t mark = heap.forwards && reference ? safe_fetch(reference) : 0;
    return (mark & FORWARDED) == FORWARDED && mark != FORWARDED ? mark - FORWARDED : reference;
}

uintptr_t heap_field(uintptr_t object, uintptr_t offset) {
    if (!heap_is_object(object))
        return HEAP_UNKNOWN;
    if (!heap.is_narrow)
        return resolve(safe_fetch(object + offset));
    uintptr_t narrow = safe_fetch32(object + offset);
    return narrow ? resolve(safe_fetch(vm.narrow_base) + (narrow << safe_fetch32(vm.narrow_shift)))
                  : 0;
}

uintptr_t heap_handle(uintptr_t handle) {
    uintptr_t slot = safe_fetch(handle);
    return slot ? resolve(safe_fetch(slot)) : 0;
}

uintptr_t heap_bytes(uintptr_t array, uint32_t *length) {
    *length = heap_is_object(array) ? safe_fetch32(array + heap.array_length) : 0;
    return array + heap.array_bytes;
}
