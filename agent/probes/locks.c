#include "agent/probes/locks.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/pages.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/bind.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/probes/throttle.h"
#include "common/hash.h"
#include "common/lock_class.h"

enum { WAITS = 1 << 15, PROBE_LENGTH = 8, THRESHOLD_DIVISOR = 4 /* See locks_time_park. */ };

#define MAX_PARK_GAP (10 * MILLISECOND)

/* The monitor waits in progress: a hash table by Java thread id. A thread-local would not do, since
 * a virtual thread can resume on another carrier. */
static struct wait { _Atomic int64_t thread, start; } * waits;

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static _Atomic int64_t threshold, enabled_at;
static _Atomic(park_function *) original_park;
static jclass unsafe_type;
static struct method_handle park;
static jfieldID blocker_field;

/* Returns the calling thread's Thread.parkBlocker, or NULL. */
static jobject park_blocker(JNIEnv *jni) {
    jthread self = NULL;
    if ((*jni)->ExceptionCheck(jni) || (*jvm.ti)->GetCurrentThread(jvm.ti, &self) || !self)
        return NULL;
    return (*jni)->GetObjectField(jni, self, blocker_field);
}

/* Queues a wait that has just ended. `monitor` is NULL for a park; `before` is then how long the
 * thread had already waited for the same lock. */
static void submit(JNIEnv *jni, jobject monitor, int64_t start, int64_t end, int64_t before) {
    int64_t min_span = threshold, span = end - start;
    int64_t factor = min_span ? throttle_admit(SOURCE_lock, min_span, span, end) : 0;
    if (!factor)
        return;
    jobject lock = monitor ? monitor : park_blocker(jni);
    char name[CLASS_NAME_SIZE] = "";
    if (lock)
        jvm_class_name((*jni)->GetObjectClass(jni, lock), name, sizeof name);
    if (monitor || lock_class_is_contended(name))
        current_thread_submit(
            (struct sample){.source = SOURCE_lock,
                            .state = monitor ? STATE_MONITOR : STATE_PARKED,
                            .number = (uint32_t)min_i64(before / MICROSECOND, UINT32_MAX),
                            .time = start,
                            .span = span,
                            .weight = span * factor},
            name, NULL);
    throttle_charge(SOURCE_lock, end);
}

static bool is_long(int64_t start, int64_t end) {
    int64_t min_span = threshold;
    return min_span && end - start >= min_span;
}

void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti, (void)monitor;
    int64_t id = thread ? java_thread_id(jni, thread) : 0;
    for (int64_t slot = id; id && slot < id + PROBE_LENGTH; slot++) {
        struct wait *wait = &waits[slot % WAITS];
        if (wait->thread == id ||
            atomic_compare_exchange_strong(&wait->thread, &(int64_t){0}, id)) {
            wait->start = now();
            return;
        }
    }
    health_add(HEALTH_droppedBusy, id != 0);
}

void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti;
    int64_t end = now(), id = thread ? java_thread_id(jni, thread) : 0;
    for (int64_t slot = id; id && slot < id + PROBE_LENGTH; slot++) {
        struct wait *wait = &waits[slot % WAITS];
        if (wait->thread != id)
            continue;
        int64_t start = wait->start;
        wait->thread = 0;
        if (start >= enabled_at && is_long(start, end))
            submit(jni, monitor, start, end, 0);
        return;
    }
}

static uint64_t signature_of(uintptr_t thread) {
    return hash_word(java_thread_signature(thread), java_thread_allocation_mark(thread));
}

/* Replaces Unsafe.park. A thread that is woken and loses the lock again parks many times in one
 * wait. It allocates nothing between those parks, whereas each new wait allocates a queue node. So
 * an unchanged signature, which covers the thread's allocations, means the same wait.
 *
 * Nothing tells which park is the last. So once a wait has reached the threshold, its rest is
 * recorded in pieces of at least 1/THRESHOLD_DIVISOR of the threshold. */
static void JNICALL locks_time_park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time) {
    static _Thread_local struct {
        uint64_t signature;
        int64_t began;
        int64_t since, until; /* The part that is not recorded yet. */
        bool is_long;
    } wait;
    uintptr_t thread = java_thread_current();
    int64_t start = now();
    if (signature_of(thread) != wait.signature || start - wait.until > MAX_PARK_GAP) {
        wait.began = wait.since = start;
        wait.is_long = false;
    }
    original_park(jni, unsafe, is_absolute, time);
    wait.until = now();
    wait.signature = signature_of(thread);
    if (!is_long(0, (wait.until - wait.since) * (wait.is_long ? THRESHOLD_DIVISOR : 1)))
        return;
    submit(jni, NULL, wait.since, wait.until, wait.since - wait.began);
    wait.since = wait.until;
    wait.is_long = true;
}

static bool find_park(JNIEnv *jni) {
    jclass thread = (*jni)->FindClass(jni, "java/lang/Thread");
    blocker_field =
        thread ? (*jni)->GetFieldID(jni, thread, "parkBlocker", "Ljava/lang/Object;") : NULL;
    jclass unsafe = blocker_field ? (*jni)->FindClass(jni, bind_unsafe()) : NULL;
    park = java_call_find(jni, unsafe, "park", "(ZJ)V");
    unsafe_type = park.bits ? (*jni)->NewGlobalRef(jni, unsafe) : NULL;
    (*jni)->ExceptionClear(jni);
    return unsafe_type != NULL;
}

bool locks_prepare(JNIEnv *jni, struct error *err) {
    const jvmtiCapabilities needed = {.can_generate_monitor_events = 1};
    waits = waits ? waits : pages_reserve(WAITS * sizeof *waits);
    return (waits && (*jvm.ti)->AddCapabilities(jvm.ti, &needed) == JVMTI_ERROR_NONE &&
            (unsafe_type || find_park(jni))) ||
           error_set(err, "lock: this JVM does not tell of waits for locks; leave the option out");
}

static bool bind_park(JNIEnv *jni, park_function *function) {
    return bind_native(jni, unsafe_type, (JNINativeMethod){"park", "(ZJ)V", (void *)function});
}

/* If another agent has hooked Unsafe.park after this one, it goes on calling locks_time_park, which
 * then cannot be removed. */
static void hook_park(JNIEnv *jni, bool is_wanted) {
    static bool is_hooked;
    park_function *current = (park_function *)method_native_function(method_handle_resolve(park));
    is_hooked = current == locks_time_park || (is_hooked && current != original_park);
    if (is_wanted && !is_hooked && current) {
        original_park = current;
        is_hooked = bind_park(jni, locks_time_park);
    } else if (!is_wanted && current == locks_time_park) {
        is_hooked = !bind_park(jni, original_park);
    }
}

void locks_set_threshold(JNIEnv *jni, int64_t nanos) {
    bool is_on = nanos != 0, was_on = atomic_exchange(&threshold, nanos) != 0;
    if (is_on == was_on)
        return;
    enabled_at = now();
    for (size_t i = 0; is_on && i < WAITS; i++)
        if (waits[i].thread)
            waits[i].thread = 0; /* That wait ended while the events were off. */
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on);
    hook_park(jni, is_on);
}
