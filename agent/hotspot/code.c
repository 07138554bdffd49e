#include "agent/hotspot/code.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/scope.h"
#include <string.h>

enum { MAX_HEAPS = 8, FREE_SEGMENT = 0xff, HIGHEST_C1_TIER = 3 };

static struct heap {
    uintptr_t address, low, limit, segment_map;
    unsigned shift;
} heaps[MAX_HEAPS];
static unsigned heap_count;
static uintptr_t interpreter_blob, entry_return;

static void add_heap(uintptr_t heap) {
    heaps[heap_count++] = (struct heap){
        .address = heap,
        .low = safe_fetch(heap + vm.heap_memory + vm.space_low),
        .limit = safe_fetch(heap + vm.heap_memory + vm.space_limit),
        .segment_map = safe_fetch(heap + vm.heap_segment_map + vm.space_low),
        .shift = safe_fetch32(heap + vm.heap_segment_shift),
    };
}

void code_load(void) {
    heap_count = 0;
    if (layout_has(vm.heaps)) {
        uintptr_t list = safe_fetch(vm.heaps);
        for (uint32_t i = 0; i < safe_fetch32(list + vm.array_length) && i < MAX_HEAPS; i++)
            add_heap(safe_fetch(safe_fetch(list + vm.array_data) + i * sizeof(uintptr_t)));
    } else {
        add_heap(safe_fetch(vm.only_heap));
    }
    struct blob blob;
    if (code_find(safe_fetch(safe_fetch(vm.interpreter) + vm.queue_buffer), &blob))
        interpreter_blob = blob.start;
    entry_return = safe_fetch(vm.call_stub_return);
}

static const struct heap *heap_of(uintptr_t pc) {
    for (unsigned i = 0; i < heap_count; i++)
        if (pc >= heaps[i].low && pc < heaps[i].limit)
            return &heaps[i];
    return NULL;
}

bool code_contains(uintptr_t pc) { return heap_of(pc) != NULL; }

static enum blob_kind kind_of(const struct blob *blob) {
    if (blob->start == interpreter_blob)
        return BLOB_INTERPRETER;
    uintptr_t name = safe_fetch(code_name(blob));
    if (memcmp(&name, "nmethod", sizeof name) == 0)
        return BLOB_METHOD;
    return memcmp(&name, "native nmethod", sizeof name) == 0 ? BLOB_NATIVE_METHOD : BLOB_STUB;
}

bool code_find(uintptr_t pc, struct blob *blob) {
    const struct heap *heap = heap_of(pc);
    if (!heap)
        return false;
    /* Each byte of the map says how many segments to go back towards the start of the block. */
    uintptr_t segment = (pc - heap->low) >> heap->shift;
    for (uint8_t back; (back = safe_fetch8(heap->segment_map + segment)) != 0; segment -= back)
        if (back == FREE_SEGMENT || back > segment)
            return false;
    uintptr_t block = heap->low + (segment << heap->shift);
    blob->start = block + vm.block_size;
    blob->end = blob->start + safe_fetch32(blob->start + vm.blob_size);
    if (!safe_fetch8(block + vm.block_used) || pc < blob->start || pc >= blob->end)
        return false;
    int32_t words = (int32_t)safe_fetch32(blob->start + vm.blob_frame_words);
    blob->frame_size = words > 0 ? (uintptr_t)words * sizeof(uintptr_t) : 0;
    blob->kind = kind_of(blob);
    return true;
}

/* The JVM's tables do not tell how much has been freed. But a heap fills from its start, so this
 * asks that its last fifth has never been used. */
bool code_has_room_beside(const struct blob *blob) {
    enum { PARTS = 5, BLOBS_OF_ROOM = 8 };
    const struct heap *heap = heap_of(blob->start);
    if (!heap || !layout_has(vm.space_high))
        return false;
    uintptr_t room = (heap->limit - heap->low) / PARTS, mark = heap->limit - room;
    uintptr_t committed = safe_fetch(heap->address + vm.heap_memory + vm.space_high);
    return room >= BLOBS_OF_ROOM * (blob->end - blob->start) &&
           (mark >= committed ||
            safe_fetch8(heap->segment_map + ((mark - heap->low) >> heap->shift)) == FREE_SEGMENT);
}

uintptr_t code_name(const struct blob *blob) { return safe_fetch(blob->start + vm.blob_name); }

bool code_is_entry(uintptr_t pc) { return pc == entry_return; }

bool code_is_uncommon_trap(uintptr_t pc) {
    struct blob blob;
    uintptr_t name = code_find(pc, &blob) ? safe_fetch(code_name(&blob)) : 0;
    return memcmp(&name, "UncommonTrapBlob", sizeof name) == 0;
}

bool code_is_deoptimiser(const struct blob *blob) {
    uintptr_t name = safe_fetch(code_name(blob));
    return memcmp(&name, "DeoptimizationBlob", sizeof name) == 0 ||
           memcmp(&name, "UncommonTrapBlob", sizeof name) == 0;
}

uintptr_t code_method(const struct blob *blob) {
    return safe_fetch(blob->start + vm.nmethod_method);
}

uint32_t code_compile_id(const struct blob *blob) {
    return safe_fetch32(blob->start + vm.nmethod_id);
}

bool code_is_c1(const struct blob *blob) {
    uint8_t tier = safe_fetch8(blob->start + vm.nmethod_tier);
    return tier >= 1 && tier <= HIGHEST_C1_TIER;
}

static uintptr_t handler_address(const struct blob *blob, uintptr_t field) {
    bool holds_addresses = layout_has(vm.nmethod_scopes_address);
    return holds_addresses ? safe_fetch(blob->start + field)
                           : blob->start + safe_fetch32(blob->start + field);
}

uintptr_t code_original_pc(const struct blob *blob, uintptr_t pc, uintptr_t sp) {
    /* The handlers come after all code that has debug information. */
    if (!features_has(FEATURE_DEOPT))
        return blob->kind != BLOB_METHOD || scope_depth(scope_at(blob, pc - 1)) ? pc : 0;
    if (pc != handler_address(blob, vm.nmethod_deopt) &&
        (!layout_has(vm.nmethod_deopt_handle) ||
         pc != handler_address(blob, vm.nmethod_deopt_handle)))
        return pc;
    return safe_fetch(sp + safe_fetch32(blob->start + vm.nmethod_original_pc));
}
