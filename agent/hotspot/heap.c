#include "agent/hotspot/heap.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/zgc.h"
#include "agent/hotspot/zgc_single.h"
#include "common/hash.h"
#include <stdatomic.h>

enum {
    FORWARDED = 3,
    MARK_BYTES = 8,
    HEADER_SIZE_BYTE = 2, /* In the layout helper of an array's class (oops/klass.hpp). */
};

static struct {
    bool is_narrow, has_narrow_classes, has_compact_headers, is_shenandoah;
    enum { NOT_ZGC, SINGLE_ZGC, GENERATIONAL_ZGC } zgc;
    uintptr_t array_length;
} heap;

static atomic_uint pauses;

void heap_load(void) {
    heap.is_narrow = flags_is_on("UseCompressedOops");
    /* JDK 27 always compresses them, and has no such flag. */
    const bool *has_narrow_classes = flags_address("UseCompressedClassPointers");
    heap.has_narrow_classes = !has_narrow_classes || *has_narrow_classes;
    heap.has_compact_headers = flags_is_on("UseCompactObjectHeaders");
    heap.is_shenandoah = flags_is_on("UseShenandoahGC");
    if (zgc_is_in_use()) {
        zgc_load();
        heap.zgc = GENERATIONAL_ZGC;
    } else if (flags_is_on("UseZGC")) {
        zgc_single_load();
        heap.zgc = SINGLE_ZGC;
    }
    heap.array_length = MARK_BYTES;
    if (!heap.has_compact_headers)
        heap.array_length += heap.has_narrow_classes ? 4 : 8;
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

void heap_note_pause(void) { pauses++; }

bool heap_is_closed_in_pauses(void) { return heap.zgc == NOT_ZGC; }

bool heap_moves_concurrently(void) { return heap.zgc != NOT_ZGC || heap.is_shenandoah; }

static bool is_paused(void) {
    /* Finishes the caller's reads of the heap. Pairs with the safepoint that begins a pause. */
    atomic_thread_fence(memory_order_acquire);
    return safe_fetch8(safe_fetch(vm.heap) + vm.heap_paused);
}

static uintptr_t read_colour(void) {
    if (heap.zgc == NOT_ZGC)
        return 0;
    return heap.zgc == SINGLE_ZGC ? zgc_single_colour() : zgc_colour();
}

static uint64_t epoch_of(uint32_t collections, uintptr_t colour) {
    return hash_word(hash_word(collections, heap.is_shenandoah ? pauses : 0), colour) | 1;
}

uint64_t heap_epoch(void) {
    if (is_paused())
        return 0;
    uint32_t collections = heap_collections();
    uint64_t epoch = epoch_of(collections, read_colour());
    atomic_thread_fence(memory_order_acquire); /* As in heap_begin. */
    return epoch;
}

/* The count is read before the flag. The other way round, a pause could begin in between, and
 * still be counted in the epoch. */
bool heap_begin(struct heap_reader *reader) {
    uint32_t collections = heap_collections();
    reader->colour = read_colour();
    reader->epoch = epoch_of(collections, reader->colour);
    reader->pending_count = 0;
    reader->has_failed =
        (heap_is_closed_in_pauses() && is_paused()) || !features_has(FEATURE_OBJECTS);
    /* Or the caller's reads could come from a pause that has ended by the time of these loads.
     * Pairs with the end of that safepoint. */
    atomic_thread_fence(memory_order_acquire);
    return !reader->has_failed;
}

static uintptr_t resolve_in_zgc(const struct heap_reader *reader, uintptr_t reference,
                                bool *is_pending) {
    uintptr_t address = heap.zgc == SINGLE_ZGC
                            ? zgc_single_resolve(reference, reader->colour, is_pending)
                            : zgc_resolve(reference, reader->colour, is_pending);
    atomic_thread_fence(memory_order_acquire); /* Pairs with ZForwarding::insert. */
    return address == ZGC_UNKNOWN ? HEAP_UNKNOWN : address;
}

/* Fails the attempt unless that object is still waiting to be relocated. */
static void check_pending(struct heap_reader *reader, unsigned index) {
    bool is_pending = false;
    atomic_thread_fence(memory_order_acquire); /* As in is_paused, with ZForwarding::insert. */
    reader->has_failed |= resolve_in_zgc(reader, reader->pending[index].reference, &is_pending) !=
                              reader->pending[index].address ||
                          !is_pending;
}

bool heap_is_valid(struct heap_reader *reader) {
    for (unsigned i = 0; i < reader->pending_count && i < HEAP_OBJECTS_AT_ONCE; i++)
        check_pending(reader, i);
    if (reader->has_failed || (heap_is_closed_in_pauses() && is_paused()))
        return false;
    uint32_t collections = heap_collections();
    return epoch_of(collections, read_colour()) == reader->epoch;
}

/* ZGC gives a bad colour to a reference whose object may have moved. It drops the forwarding tables
 * once it has updated all such references, so the tables were still there if this one is unchanged
 * after the look-up. */
static uintptr_t load_in_zgc(struct heap_reader *reader, uintptr_t slot) {
    uintptr_t reference = safe_fetch(slot);
    bool is_pending = false;
    uintptr_t address = resolve_in_zgc(reader, reference, &is_pending);
    reader->has_failed |= address == HEAP_UNKNOWN || safe_fetch(slot) != reference;
    if (is_pending) {
        unsigned index = reader->pending_count++ % HEAP_OBJECTS_AT_ONCE;
        if (reader->pending_count > HEAP_OBJECTS_AT_ONCE)
            check_pending(reader, index);
        reader->pending[index].reference = reference;
        reader->pending[index].address = address;
    }
    return address;
}

/* Shenandoah leaves a forwarding address in the old copy, which stays until all references are
 * updated. */
static uintptr_t forward(uintptr_t reference) {
    uintptr_t mark = heap.is_shenandoah && reference ? safe_fetch(reference) : 0;
    return (mark & FORWARDED) == FORWARDED && mark != FORWARDED ? mark - FORWARDED : reference;
}

static uintptr_t load(struct heap_reader *reader, uintptr_t slot) {
    return heap.zgc == NOT_ZGC ? forward(safe_fetch(slot)) : load_in_zgc(reader, slot);
}

uintptr_t heap_field(struct heap_reader *reader, uintptr_t object, uintptr_t offset) {
    if (!heap_is_object(object))
        return HEAP_UNKNOWN;
    if (!heap.is_narrow)
        return load(reader, object + offset);
    uintptr_t narrow = safe_fetch32(object + offset);
    return narrow ? forward(safe_fetch(vm.narrow_base) + (narrow << safe_fetch32(vm.narrow_shift)))
                  : 0;
}

/* After a wide class pointer, only some JDKs pad the length. The array's class tells. */
static uintptr_t elements_offset(uintptr_t array) {
    return heap.has_narrow_classes || !heap_is_object(array)
               ? heap.array_length + sizeof(uint32_t)
               : safe_fetch8(heap_class(array) + vm.class_layout + HEADER_SIZE_BYTE);
}

uintptr_t heap_element(struct heap_reader *reader, uintptr_t array, uint32_t index) {
    uintptr_t size = heap.is_narrow ? sizeof(uint32_t) : sizeof(uintptr_t);
    return heap_field(reader, array, ((elements_offset(array) + size - 1) & -size) + index * size);
}

uintptr_t heap_root(struct heap_reader *reader, uintptr_t field) {
    uintptr_t slot = layout_has(vm.thread_object_handle) ? safe_fetch(field) : field;
    return slot ? load(reader, slot) : 0;
}

uintptr_t heap_monitor_object(struct heap_reader *reader, uintptr_t monitor) {
    return layout_has(vm.monitor_object) && features_has(FEATURE_MONITORS)
               ? heap_root(reader, monitor + vm.monitor_object)
               : HEAP_UNKNOWN;
}

/* A reference is the address of a slot, with its kind in the low bits (runtime/jniHandles.hpp). */
static uintptr_t slot_of(const void *reference) {
    return (uintptr_t)reference & ~(sizeof(uintptr_t) - 1);
}

uintptr_t heap_reference(struct heap_reader *reader, const void *reference) {
    return load(reader, slot_of(reference));
}

uintptr_t heap_reference_hint(const void *reference) { return safe_fetch(slot_of(reference)); }

uintptr_t heap_decode_class(uintptr_t word) {
    return heap.has_narrow_classes
               ? safe_fetch(vm.narrow_class_base) +
                     ((uintptr_t)(uint32_t)word << safe_fetch32(vm.narrow_class_shift))
               : word;
}

bool heap_may_be_class(uintptr_t address) {
    return address % sizeof address == 0 &&
           (!heap.has_narrow_classes ||
            (address >= heap_decode_class(0) && address <= heap_decode_class(UINT32_MAX)));
}

uintptr_t heap_class(uintptr_t object) {
    uintptr_t word = heap.has_compact_headers ? safe_fetch(object) >> vm.compact_class_shift % 64
                                              : safe_fetch(object + MARK_BYTES);
    return heap_decode_class(word);
}

uintptr_t heap_class_name(uintptr_t object) {
    return safe_fetch(heap_class(object) + vm.class_name);
}

uintptr_t heap_bytes(uintptr_t array, uint32_t *length) {
    *length = heap_is_object(array) ? safe_fetch32(array + heap.array_length) : 0;
    return array + elements_offset(array);
}
