#include "agent/hotspot/awaited_lock.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/park_blocker.h"
#include <string.h>

void awaited_lock_symbol_name(uintptr_t symbol, char name[CLASS_NAME_SIZE]) {
    if (!symbol || !method_symbol_text(symbol, name, CLASS_NAME_SIZE))
        name[0] = '\0';
    /* JVMTI spells a hidden class with a dot before its address. */
    char *address = strstr(name, "+0x");
    if (address)
        *address = '.';
}

static uintptr_t current_thread_object(struct heap_reader *heap, uintptr_t thread) {
    return heap_root(
        heap, thread + (layout_has(vm.thread_virtual) ? vm.thread_virtual : vm.thread_object));
}

struct wait_target awaited_lock_target(uintptr_t thread) {
    return (struct wait_target){thread, java_thread_pending_monitor(thread),
                                java_thread_allocation_mark(thread)};
}

bool awaited_lock_is_still_awaited(struct wait_target target) {
    return target.thread && java_thread_pending_monitor(target.thread) == target.monitor &&
           java_thread_allocation_mark(target.thread) == target.allocation_mark;
}

uintptr_t awaited_lock_object(struct heap_reader *heap, struct wait_target target) {
    if (target.monitor)
        return heap_root(heap, target.monitor + vm.monitor_object);
    uintptr_t offset = park_blocker_offset();
    return offset ? heap_field(heap, current_thread_object(heap, target.thread), offset) : 0;
}

int64_t awaited_lock_waiter_id(struct heap_reader *heap, uintptr_t thread) {
    uintptr_t offset = java_thread_id_offset(), current = current_thread_object(heap, thread);
    return offset && heap_is_object(current) ? (int64_t)safe_fetch(current + offset) : 0;
}

bool awaited_lock_read(uintptr_t thread, uintptr_t monitor, struct awaited_lock *out) {
    struct wait_target target = {.thread = thread, .monitor = monitor};
    struct heap_reader heap;
    for (int i = 0; i < HEAP_ATTEMPTS && heap_begin(&heap); i++) {
        out->thread_id = awaited_lock_waiter_id(&heap, thread);
        uintptr_t object = awaited_lock_object(&heap, target);
        awaited_lock_symbol_name(heap_is_object(object) ? heap_class_name(object) : 0,
                                 out->class_name);
        if (heap_is_valid(&heap))
            return true;
    }
    return false;
}
