#include "agent/hotspot/awaited_lock.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/park_blocker.h"
#include "agent/hotspot/reentry.h"
#include "common/lock_class.h"
#include <stdatomic.h>
#include <string.h>

#define CLASS_CLASS "java/lang/Class"

/* Added to the Symbol of a class whose java.lang.Class is the lock. */
enum { IS_MIRROR = 1 };

uintptr_t awaited_lock_class(uintptr_t object) {
    uintptr_t symbol = heap_class_name(object);
    if (!layout_has(vm.mirror_class_offset) ||
        safe_fetch16(symbol + vm.symbol_length) != strlen(CLASS_CLASS) ||
        !method_symbol_starts_with(symbol, CLASS_CLASS))
        return symbol;
    uintptr_t class = safe_fetch(object + safe_fetch32(vm.mirror_class_offset));
    uintptr_t name = class ? safe_fetch(class + vm.class_name) : 0;
    return name && !method_symbol_starts_with(name, "[") ? name | IS_MIRROR : symbol;
}

static void append_suffix(char name[CLASS_NAME_SIZE]) {
    stpcpy(name + strnlen(name, CLASS_NAME_SIZE - sizeof LOCK_CLASS_SUFFIX), LOCK_CLASS_SUFFIX);
}

void awaited_lock_symbol_name(uintptr_t symbol, char name[CLASS_NAME_SIZE]) {
    if (!symbol || !method_symbol_text(symbol & ~(uintptr_t)IS_MIRROR, name, CLASS_NAME_SIZE))
        name[0] = '\0';
    /* JVMTI spells a hidden class with a dot before its address. */
    char *address = strstr(name, "+0x");
    if (address)
        *address = '.';
    if (symbol & IS_MIRROR && name[0])
        append_suffix(name);
}

void awaited_lock_class_name(JNIEnv *jni, jobject lock, char name[CLASS_NAME_SIZE]) {
    jvm_class_name((*jni)->GetObjectClass(jni, lock), name, CLASS_NAME_SIZE);
    jint status = 0;
    if (strcmp(name, CLASS_CLASS) != 0 || (*jvm.ti)->GetClassStatus(jvm.ti, lock, &status) ||
        status & (JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE))
        return;
    jvm_class_name(lock, name, CLASS_NAME_SIZE);
    append_suffix(name);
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
    if (!target.thread)
        return false;
    /* Finishes the reads that the caller validates by this. Pairs with the thread's change of state
     * when its wait ends. */
    atomic_thread_fence(memory_order_acquire);
    uintptr_t monitor = java_thread_pending_monitor(target.thread);
    monitor = monitor ? monitor : safe_fetch(target.thread + vm.thread_waiting_monitor);
    return monitor == target.monitor &&
           java_thread_allocation_mark(target.thread) == target.allocation_mark;
}

uintptr_t awaited_lock_blocker(struct heap_reader *heap, uintptr_t thread) {
    uintptr_t offset = park_blocker_offset();
    return offset ? heap_field(heap, current_thread_object(heap, thread), offset) : 0;
}

uintptr_t awaited_lock_object(struct heap_reader *heap, struct wait_target target) {
    if (target.monitor)
        return heap_monitor_object(heap, target.monitor);
    uintptr_t blocker = awaited_lock_blocker(heap, target.thread);
    uintptr_t lock = reentry_lock_of(heap, blocker);
    return lock ? lock : blocker;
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
        uintptr_t object =
            monitor ? awaited_lock_object(&heap, target) : awaited_lock_blocker(&heap, thread);
        awaited_lock_symbol_name(heap_is_object(object) ? awaited_lock_class(object) : 0,
                                 out->class_name);
        if (heap_is_valid(&heap))
            return true;
    }
    return false;
}
