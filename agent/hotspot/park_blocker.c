#include "agent/hotspot/park_blocker.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method.h"
#include "common/hash.h"
#include <stdatomic.h>

#define CONCURRENT "java/util/concurrent/"
#define LOCKS CONCURRENT "locks/"

static jfieldID blocker_field;
static _Atomic uintptr_t blocker_offset, owner_offset;

bool park_blocker_prepare(JNIEnv *jni) {
    jfieldID owner = jvm_find_field(jni, LOCKS "AbstractOwnableSynchronizer",
                                    "exclusiveOwnerThread", "Ljava/lang/Thread;");
    blocker_field =
        owner ? jvm_find_field(jni, "java/lang/Thread", "parkBlocker", "Ljava/lang/Object;") : NULL;
    owner_offset = jvm_field_offset(owner);
    blocker_offset = jvm_field_offset(blocker_field);
    return blocker_field != NULL;
}

uintptr_t park_blocker_offset(void) { return blocker_offset; }

uintptr_t park_blocker_owner_offset(void) { return owner_offset; }

static enum blocker_kind classify(uintptr_t symbol) {
    static const struct {
        const char *prefix;
        enum blocker_kind kind;
    } classes[] = {
        {LOCKS "ReentrantLock$", BLOCKER_MUTEX},
        {LOCKS "ReentrantReadWriteLock$", BLOCKER_READ_WRITE},
        {LOCKS "StampedLock", BLOCKER_OWNERLESS},
        {CONCURRENT "Semaphore$", BLOCKER_OWNERLESS},
        {LOCKS "AbstractQueuedSynchronizer$ConditionObject", BLOCKER_CONDITION},
        {LOCKS "AbstractQueuedLongSynchronizer$ConditionObject", BLOCKER_LONG_CONDITION},
    };
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (method_symbol_starts_with(symbol, classes[i].prefix))
            return classes[i].kind;
    return BLOCKER_OTHER;
}

/* Only the JDK's classes are remembered, since the JVM never frees their names. */
enum blocker_kind park_blocker_kind(uintptr_t symbol) {
    enum { KNOWN = 256, KIND_BITS = 3 };
    static _Atomic uint64_t known[KNOWN];
    _Atomic uint64_t *place = &known[hash_word(0, symbol) % KNOWN];
    uint64_t entry = atomic_load_explicit(place, memory_order_relaxed);
    if (entry >> KIND_BITS == symbol)
        return (enum blocker_kind)(entry % (1 << KIND_BITS));
    if (!method_symbol_starts_with(symbol, CONCURRENT))
        return BLOCKER_OTHER;
    enum blocker_kind kind = classify(symbol);
    atomic_store_explicit(place, symbol << KIND_BITS | kind, memory_order_relaxed);
    return kind;
}

jobject park_blocker_of_current(JNIEnv *jni) {
    jthread self = NULL;
    if ((*jni)->ExceptionCheck(jni) || (*jvm.ti)->GetCurrentThread(jvm.ti, &self) || !self)
        return NULL;
    return (*jni)->GetObjectField(jni, self, blocker_field);
}
