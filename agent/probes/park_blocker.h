/* Tells a thread that is about to park whether it waits for a lock, and who holds that. The locks
 * are those of common/lock_class.h. */
#pragma once
#include "agent/hotspot/lock_owner.h"
#include <jni.h>

/* On a Java thread, one call at a time. On failure an exception may be pending. */
bool park_blocker_prepare(JNIEnv *jni);

/* Any thread; signal-safe. The offsets of Thread.parkBlocker, and of the owner in a lock. Both are
 * 0 before park_blocker_prepare. */
uintptr_t park_blocker_offset(void);
uintptr_t park_blocker_owner_offset(void);

struct park_blocker {
    jobject lock; /* A local reference; NULL if the thread waits for something else. */
    bool can_have_owner;
    int64_t waiter; /* The thread's Java id. */
};

/* These two are for the calling Java thread. */
struct park_blocker park_blocker_read(JNIEnv *jni);
struct lock_owner park_blocker_owner(JNIEnv *jni, struct park_blocker blocker);
