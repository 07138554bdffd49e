/* Reads from outside which object a blocked thread waits for. Unless a function takes a JNIEnv, it
 * neither calls into the JVM nor waits for it. Call fault_guard_install first. */
#pragma once
#include "agent/hotspot/heap.h"
#include "agent/model/sample.h"
#include <jni.h>

struct awaited_lock {
    int64_t thread_id; /* Of the thread, or of the virtual thread that it carries; 0 if unknown. */
    /* As jvm_class_name gives it; "" if there is no object. The lock of a static synchronized
     * method is com/shop/Cache.class, rather than java/lang/Class. */
    char class_name[CLASS_NAME_SIZE];
};

/* Reads the object of `monitor`, an ObjectMonitor; or if that is 0, the thread's park blocker.
 * `thread` is a JavaThread. Returns false if a collection is in the way. */
bool awaited_lock_read(uintptr_t thread, uintptr_t monitor, struct awaited_lock *out);

/* Where to find the object that a thread waits for; the fields are as for awaited_lock_read. */
struct wait_target {
    uintptr_t thread, monitor;
    uint64_t allocation_mark; /* The thread's. It allocates nothing during a wait. */
};

/* The rest are signal-safe. What the thread waits for now, if it does wait. */
struct wait_target awaited_lock_target(uintptr_t thread);

bool awaited_lock_is_still_awaited(struct wait_target target);

/* The object; 0 if there is none, or HEAP_UNKNOWN. For a Condition it is the lock of that. */
uintptr_t awaited_lock_object(struct heap_reader *heap, struct wait_target target);

/* The object on which the thread is parked, whatever that is. */
uintptr_t awaited_lock_blocker(struct heap_reader *heap, uintptr_t thread);

/* Stands for a lock's class: the Symbol from heap_class_name, or if the lock is a java.lang.Class,
 * a number for the class that this is of. */
uintptr_t awaited_lock_class(uintptr_t object);

/* Thread.getId() of the thread, or of the virtual thread that it carries; 0 if unknown. */
int64_t awaited_lock_waiter_id(struct heap_reader *heap, uintptr_t thread);

/* Spells the result of awaited_lock_class as in struct awaited_lock. Not signal-safe. */
void awaited_lock_symbol_name(uintptr_t symbol, char name[CLASS_NAME_SIZE]);

/* The same name for the calling Java thread's reference to a lock. */
void awaited_lock_class_name(JNIEnv *jni, jobject lock, char name[CLASS_NAME_SIZE]);
