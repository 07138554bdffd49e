#include "agent/probes/park_blocker.h"

#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include <stdatomic.h>

#define CONCURRENT "java/util/concurrent/"

enum { OWNABLE, MUTEX, READ_WRITE, SEMAPHORE, STAMPED, TYPE_COUNT };

static const char *const type_names[TYPE_COUNT] = {
    [OWNABLE] = CONCURRENT "locks/AbstractOwnableSynchronizer",
    [MUTEX] = CONCURRENT "locks/ReentrantLock$Sync",
    [READ_WRITE] = CONCURRENT "locks/ReentrantReadWriteLock$Sync",
    [SEMAPHORE] = CONCURRENT "Semaphore$Sync",
    [STAMPED] = CONCURRENT "locks/StampedLock"};

static jclass types[TYPE_COUNT];
static jfieldID blocker_field, owner_field;
static _Atomic uintptr_t blocker_offset, owner_offset;

bool park_blocker_prepare(JNIEnv *jni) {
    for (int i = 0; i < TYPE_COUNT; i++) {
        jclass type = types[i] ? NULL : (*jni)->FindClass(jni, type_names[i]);
        if (type)
            types[i] = (*jni)->NewGlobalRef(jni, type);
        if (!types[i])
            return false;
        (*jni)->DeleteLocalRef(jni, type);
    }
    owner_field =
        (*jni)->GetFieldID(jni, types[OWNABLE], "exclusiveOwnerThread", "Ljava/lang/Thread;");
    jclass thread = owner_field ? (*jni)->FindClass(jni, "java/lang/Thread") : NULL;
    blocker_field =
        thread ? (*jni)->GetFieldID(jni, thread, "parkBlocker", "Ljava/lang/Object;") : NULL;
    owner_offset = jvm_field_offset(owner_field);
    blocker_offset = jvm_field_offset(blocker_field);
    return blocker_field != NULL;
}

uintptr_t park_blocker_offset(void) { return blocker_offset; }

uintptr_t park_blocker_owner_offset(void) { return owner_offset; }

static bool is_a(JNIEnv *jni, jobject object, int type) {
    return (*jni)->IsInstanceOf(jni, object, types[type]);
}

struct park_blocker park_blocker_read(JNIEnv *jni) {
    jthread self = NULL;
    if ((*jni)->ExceptionCheck(jni) || (*jvm.ti)->GetCurrentThread(jvm.ti, &self) || !self)
        return (struct park_blocker){0};
    jobject lock = (*jni)->GetObjectField(jni, self, blocker_field);
    bool is_ownable = lock && is_a(jni, lock, OWNABLE);
    bool can_have_owner = is_ownable && (is_a(jni, lock, MUTEX) || is_a(jni, lock, READ_WRITE));
    if (!lock || (!can_have_owner && !is_a(jni, lock, is_ownable ? SEMAPHORE : STAMPED)))
        return (struct park_blocker){0};
    return (struct park_blocker){lock, can_have_owner, java_thread_id(jni, self)};
}

struct lock_owner park_blocker_owner(JNIEnv *jni, struct park_blocker blocker) {
    if (!blocker.can_have_owner || (*jni)->ExceptionCheck(jni))
        return (struct lock_owner){OWNER_SHARED, 0};
    jobject owner = (*jni)->GetObjectField(jni, blocker.lock, owner_field);
    if (!owner)
        return (struct lock_owner){OWNER_NONE, 0};
    int64_t id = java_thread_id(jni, owner);
    (*jni)->DeleteLocalRef(jni, owner); /* It would keep the owner alive throughout the park. */
    return (struct lock_owner){OWNER_ID, (uint64_t)id};
}
