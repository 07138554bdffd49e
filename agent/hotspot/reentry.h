/* Reads from outside whether a thread wants a lock back after notify or signal. It is still blocked
 * in Object.wait, or parked on its Condition, so no event and no hook tells of that wait.
 *
 * All but reentry_prepare are signal-safe, need fault_guard_install, and find nothing before it. */
#pragma once
#include "agent/hotspot/heap.h"
#include <jni.h>

/* On a Java thread, one call at a time. It leaves no exception pending. */
void reentry_prepare(JNIEnv *jni);

/* The ObjectMonitor that a JavaThread has been notified on and has yet to get back, or 0. */
uintptr_t reentry_monitor(struct heap_reader *heap, uintptr_t thread);

/* If the blocker is a Condition of one of the JDK's locks, that lock's synchronizer; or 0. */
uintptr_t reentry_lock_of(struct heap_reader *heap, uintptr_t blocker);

/* Goes through the threads that are queued for a Condition's lock. The fields are private. */
struct reentry_queue {
    struct heap_reader heap;
    const struct queue_fields *fields;
    uintptr_t node;
    unsigned steps;
};

/* The queue is empty if `condition` is no Condition. */
struct reentry_queue reentry_queue_open(const struct heap_reader *heap, uintptr_t condition);

/* The next thread's id, or 0 after the last. */
int64_t reentry_queue_next(struct reentry_queue *queue);

/* As reentry_lock_of, but only if the thread with that id has been signalled, and some thread holds
 * the lock. Without a holder the thread only waits for a CPU, as after any other wake-up. */
uintptr_t reentry_awaited_lock(struct heap_reader *heap, uintptr_t blocker, int64_t id);
