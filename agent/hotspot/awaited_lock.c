#include "agent/hotspot/awaited_lock.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include <string.h>

static void read_class(uintptr_t object, char name[CLASS_NAME_SIZE]) {
    if (!heap_is_object(object) ||
        !method_symbol_text(heap_class_name(object), name, CLASS_NAME_SIZE))
        name[0] = '\0';
    /* JVMTI spells a hidden class with a dot before its address. */
    char *address = strstr(name, "+0x");
    if (address)
        *address = '.';
}

bool awaited_lock_read(uintptr_t thread, uintptr_t monitor, uintptr_t blocker_offset,
                       struct awaited_lock *out) {
    uintptr_t id_offset = java_thread_id_offset();
    struct heap_reader heap;
    for (int i = 0; i < HEAP_ATTEMPTS && heap_begin(&heap); i++) {
        uintptr_t current = heap_root(
            &heap, thread + (layout_has(vm.thread_virtual) ? vm.thread_virtual : vm.thread_object));
        out->thread_id =
            id_offset && heap_is_object(current) ? (int64_t)safe_fetch(current + id_offset) : 0;
        read_class(monitor ? heap_root(&heap, monitor + vm.monitor_object)
                           : heap_field(&heap, current, blocker_offset),
                   out->class_name);
        if (heap_is_valid(&heap))
            return true;
    }
    return false;
}
