#include "agent/hotspot/monitor_check.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/bytecode/assembler.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/lock_owner.h"
#include <poll.h>
#include <stdatomic.h>

#define THREAD_NAME "sampler-check"
#define TIMEOUT (10 * SECOND)

enum { ATTEMPTS = 100 };

static struct {
    jclass lock;
    pthread_t thread;
    _Atomic uintptr_t waiter; /* That thread's JavaThread. */
    _Atomic(jthread) waiter_object;
    atomic_bool has_ended;
    bool has_thread, agrees;
} check;

static jthread current_thread(void) {
    jthread self = NULL;
    (*jvm.ti)->GetCurrentThread(jvm.ti, &self);
    return self;
}

static void *contend(void *unused) {
    JNIEnv *jni = jvm_attach(THREAD_NAME);
    if (jni) {
        check.waiter = java_thread_current();
        check.waiter_object = (*jni)->NewGlobalRef(jni, current_thread());
        if ((*jni)->MonitorEnter(jni, check.lock) == JNI_OK)
            (*jni)->MonitorExit(jni, check.lock);
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    }
    check.has_ended = true;
    return unused;
}

static bool await_waiter(void) {
    for (int64_t deadline = now() + TIMEOUT; !check.has_ended && now() < deadline;
         poll(NULL, 0, 1)) {
        jint state = 0;
        if (check.waiter_object)
            (*jvm.ti)->GetThreadState(jvm.ti, check.waiter_object, &state);
        if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER &&
            java_thread_state(check.waiter) == THREAD_BLOCKED)
            return true;
    }
    return false;
}

static bool has_id(uintptr_t thread, int64_t id) {
    return !layout_has(vm.thread_current_id) ||
           (int64_t)safe_fetch(thread + vm.thread_current_id) == id;
}

static bool read_monitor(struct heap_reader *heap, jweak lock, int64_t own_id, int64_t waiter_id) {
    uintptr_t monitor = java_thread_pending_monitor(check.waiter);
    uintptr_t object = heap_reference(heap, lock);
    struct lock_owner owner = lock_owner_of_monitor(heap, monitor);
    return heap_is_object(object) && heap_monitor_object(heap, monitor) == object &&
           !java_thread_is_in_wait(check.waiter) && has_id(check.waiter, waiter_id) &&
           lock_owner_is(heap, owner, java_thread_current(), own_id) &&
           !lock_owner_is(heap, owner, check.waiter, waiter_id);
}

/* A collection can spoil an attempt. */
static bool is_seen_as_owner(JNIEnv *jni) {
    int64_t own_id = java_thread_id(jni, current_thread());
    int64_t waiter_id = java_thread_id(jni, check.waiter_object);
    bool agrees = false;
    for (int i = 0; !agrees && i < ATTEMPTS; i++) {
        struct heap_reader heap;
        jweak lock = (*jni)->NewWeakGlobalRef(jni, check.lock);
        agrees = heap_begin(&heap) && read_monitor(&heap, lock, own_id, waiter_id) &&
                 heap_is_valid(&heap);
        (*jni)->DeleteWeakGlobalRef(jni, lock);
        if (!agrees)
            poll(NULL, 0, 1);
    }
    return agrees;
}

/* This holds the lock as Java code does, without a monitor. The waiter makes one, which does not
 * name its owner until that enters it again. Both forms are checked. */
static void JNICALL hold(JNIEnv *jni, jclass type) {
    check.has_thread = agent_thread_start(&check.thread, TABLE_SHARED, THREAD_NAME, contend, NULL,
                                          &(struct error){0});
    if (check.has_thread && await_waiter() && is_seen_as_owner(jni) &&
        (*jni)->MonitorEnter(jni, type) == JNI_OK) {
        check.agrees = is_seen_as_owner(jni);
        (*jni)->MonitorExit(jni, type);
    }
}

void monitor_check(JNIEnv *jni) {
    if (!features_has(FEATURE_OBJECTS)) {
        features_turn_off(FEATURE_MONITORS);
        return;
    }
    struct assembler assembler = {.name = "sampler/boot/MonitorCheck"};
    assembler_add_method(&assembler, (struct member){ACC_STATIC | ACC_SYNCHRONIZED | ACC_NATIVE,
                                                     "hold", "()V", .code = NULL});
    check.lock = assembler_define(&assembler, jni);
    JNINativeMethod native = {"hold", "()V", (void *)hold};
    if (check.lock && (*jni)->RegisterNatives(jni, check.lock, &native, 1) == JNI_OK)
        java_call_static(jni, check.lock, "hold", "()V");
    if (java_call_failed(jni) || !check.agrees)
        features_turn_off(FEATURE_MONITORS);
    if (check.has_thread)
        pthread_join(check.thread, NULL);
    (*jni)->DeleteGlobalRef(jni, check.waiter_object);
}
