#include "agent/hotspot/lock_owner.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/park_blocker.h"

/* Values of ObjectMonitor::_owner (runtime/objectMonitor.hpp). JDK 17 marks a monitor that is being
 * deflated with -1. */
enum { NO_OWNER, ANONYMOUS_OWNER, DEFLATER_MARKER };

enum { LOCK_STACK_CAPACITY = 8 };

struct lock_owner lock_owner_of_monitor(struct heap_reader *heap, uintptr_t monitor) {
    if (!monitor || !layout_has(vm.monitor_owner) || !features_has(FEATURE_MONITORS))
        return (struct lock_owner){OWNER_UNKNOWN, 0};
    uintptr_t owner = safe_fetch(monitor + vm.monitor_owner);
    if (owner == NO_OWNER || owner == DEFLATER_MARKER || owner == UINTPTR_MAX)
        return (struct lock_owner){OWNER_NONE, 0};
    if (owner != ANONYMOUS_OWNER)
        return (struct lock_owner){layout_has(vm.thread_current_id) ? OWNER_ID : OWNER_ADDRESS,
                                   owner};
    /* Another thread has inflated the monitor, and the owner has not noticed yet. */
    uintptr_t in_stack =
        layout_has(vm.monitor_stack_locker) ? safe_fetch(monitor + vm.monitor_stack_locker) : 0;
    if (in_stack)
        return (struct lock_owner){OWNER_ADDRESS, in_stack};
    return (struct lock_owner){OWNER_LOCK_STACK, heap ? heap_monitor_object(heap, monitor) : 0};
}

/* Gives OWNER_ID with the address of the Thread object instead of its id. */
static struct lock_owner read_owner_field(struct heap_reader *heap, uintptr_t blocker) {
    uintptr_t offset = park_blocker_owner_offset();
    if (!heap_is_object(blocker) || !offset)
        return (struct lock_owner){OWNER_UNKNOWN, 0};
    enum blocker_kind kind = park_blocker_kind(heap_class_name(blocker));
    if (kind != BLOCKER_MUTEX && kind != BLOCKER_READ_WRITE)
        return (struct lock_owner){OWNER_SHARED, 0};
    uintptr_t thread = heap_field(heap, blocker, offset);
    if (!thread)
        return (struct lock_owner){kind == BLOCKER_MUTEX ? OWNER_NONE : OWNER_SHARED, 0};
    return heap_is_object(thread) ? (struct lock_owner){OWNER_ID, thread}
                                  : (struct lock_owner){OWNER_UNKNOWN, 0};
}

struct lock_owner lock_owner_id_of_blocker(struct heap_reader *heap, uintptr_t blocker) {
    struct lock_owner owner = read_owner_field(heap, blocker);
    if (owner.kind == OWNER_ID)
        owner.value = safe_fetch(owner.value + java_thread_id_offset());
    return owner;
}

struct lock_owner lock_owner_of_blocker(struct heap_reader *heap, uintptr_t blocker) {
    struct lock_owner owner = read_owner_field(heap, blocker);
    if (owner.kind != OWNER_ID)
        return owner;
    uintptr_t thread = owner.value, java_thread = safe_fetch(thread + java_thread_address_offset());
    if (java_thread)
        return (struct lock_owner){OWNER_ADDRESS, java_thread};
    bool is_virtual = method_symbol_starts_with(heap_class_name(thread), "java/lang/VirtualThread");
    return (struct lock_owner){is_virtual ? OWNER_ID : OWNER_ENDED,
                               safe_fetch(thread + java_thread_id_offset())};
}

/* LockStack::_top is an offset from the start of the JavaThread. */
static bool has_on_lock_stack(uintptr_t thread, uintptr_t object) {
    if (!LAYOUT_HAS_ALL(vm.thread_lock_stack, vm.lock_stack_top, vm.lock_stack_base) ||
        !heap_is_object(object))
        return false;
    uintptr_t stack = thread + vm.thread_lock_stack, slot = stack + vm.lock_stack_base;
    uintptr_t top = thread + safe_fetch32(stack + vm.lock_stack_top);
    for (int i = 0; i < LOCK_STACK_CAPACITY && slot < top; i++, slot += sizeof(uintptr_t))
        if (safe_fetch(slot) == object)
            return true;
    return false;
}

static bool has_id(struct heap_reader *heap, uintptr_t thread, uint64_t id) {
    if (layout_has(vm.thread_current_id))
        return safe_fetch(thread + vm.thread_current_id) == id;
    uintptr_t mounted =
        layout_has(vm.thread_virtual) ? heap_root(heap, thread + vm.thread_virtual) : 0;
    return heap_is_object(mounted) && safe_fetch(mounted + java_thread_id_offset()) == id;
}

bool lock_owner_is(struct heap_reader *heap, struct lock_owner owner, uintptr_t thread,
                   int64_t id) {
    switch (owner.kind) {
    case OWNER_ID:
        return owner.value == (uint64_t)id || has_id(heap, thread, owner.value);
    case OWNER_ADDRESS:
        return owner.value == thread || (owner.value < java_thread_stack_high(thread) &&
                                         owner.value >= java_thread_stack_low(thread));
    case OWNER_LOCK_STACK:
        return has_on_lock_stack(thread, owner.value);
    default:
        return false;
    }
}
