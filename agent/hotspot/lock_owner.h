/* Reads from outside which thread holds a monitor, or a lock of java.util.concurrent. Signal-safe,
 * and safe for any address. The answer can be out of date at once. */
#pragma once
#include "agent/hotspot/heap.h"

/* HotSpot names an owner in one of several ways, none of which leads straight to the thread. */
struct lock_owner {
    enum owner_kind {
        OWNER_UNKNOWN,
        OWNER_NONE,       /* The lock is free. */
        OWNER_SHARED,     /* No thread has it to itself, as with readers and permits. */
        OWNER_ENDED,      /* The thread ended without releasing it. */
        OWNER_ID,         /* `value` is a Thread.getId(), possibly of a virtual thread. */
        OWNER_ADDRESS,    /* `value` is a JavaThread, or lies in its stack. */
        OWNER_LOCK_STACK, /* `value` is the object, which is on the owner's lock stack. */
    } kind;
    uint64_t value;
};

/* One word for an OWNER_ID or an OWNER_ADDRESS, and 0 for any other. */
static inline uint64_t lock_owner_pack(struct lock_owner owner) {
    return owner.kind == OWNER_ID        ? owner.value << 1 | 1
           : owner.kind == OWNER_ADDRESS ? owner.value
                                         : 0;
}

static inline struct lock_owner lock_owner_unpack(uint64_t word) {
    if (word & 1)
        return (struct lock_owner){OWNER_ID, word >> 1};
    return (struct lock_owner){word ? OWNER_ADDRESS : OWNER_UNKNOWN, word};
}

/* `monitor` is an ObjectMonitor. With a NULL `heap`, nothing else is read, so no fault is possible
 * while the caller waits for that monitor; the value of OWNER_LOCK_STACK is then 0. */
struct lock_owner lock_owner_of_monitor(struct heap_reader *heap, uintptr_t monitor);

/* `blocker` is an object on which threads park to wait for a lock. */
struct lock_owner lock_owner_of_blocker(struct heap_reader *heap, uintptr_t blocker);

/* The same, but with OWNER_ID for any thread, which stays meaningful when that ends. */
struct lock_owner lock_owner_id_of_blocker(struct heap_reader *heap, uintptr_t blocker);

/* lock_owner_of_monitor if `monitor` is not 0, and otherwise lock_owner_of_blocker. */
static inline struct lock_owner lock_owner_read(struct heap_reader *heap, uintptr_t monitor,
                                                uintptr_t blocker) {
    return monitor ? lock_owner_of_monitor(heap, monitor) : lock_owner_of_blocker(heap, blocker);
}

/* Whether a JavaThread is the owner, or carries it. `id` is that of its own Thread. */
bool lock_owner_is(struct heap_reader *heap, struct lock_owner owner, uintptr_t thread, int64_t id);
