/* The objects on which threads park, and which of them are locks. Those are the classes of
 * common/lock_class.h on which the JDK parks. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* On a Java thread, one call at a time. On failure an exception may be pending. */
bool park_blocker_prepare(JNIEnv *jni);

/* Any thread; signal-safe. The offsets of Thread.parkBlocker, and of the owner in a lock. Both are
 * 0 before park_blocker_prepare. */
uintptr_t park_blocker_offset(void);
uintptr_t park_blocker_owner_offset(void);

enum blocker_kind {
    BLOCKER_OTHER,
    BLOCKER_MUTEX,
    BLOCKER_READ_WRITE,
    BLOCKER_OWNERLESS, /* A Semaphore or a StampedLock. */
    BLOCKER_CONDITION,
    BLOCKER_LONG_CONDITION, /* Of an AbstractQueuedLongSynchronizer. */
};

/* Any thread; signal-safe. `symbol` is from heap_class_name. */
enum blocker_kind park_blocker_kind(uintptr_t symbol);

static inline bool park_blocker_is_lock(uintptr_t symbol) {
    enum blocker_kind kind = park_blocker_kind(symbol);
    return kind >= BLOCKER_MUTEX && kind <= BLOCKER_OWNERLESS;
}

/* A local reference to the calling Java thread's blocker, or NULL. */
jobject park_blocker_of_current(JNIEnv *jni);
