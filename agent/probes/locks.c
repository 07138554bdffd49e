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

enum { WAITS = 1 << 15, PLACES = 8, PARTS = 4 /* Of the threshold. */ };

#define BETWEEN_PARKS (10 * MILLISECOND)

/* By the thread's id, since a virtual thread can go on with another carrier. */
static struct wait { _Atomic int64_t thread, start; } * waits;

typedef void JNICALL parker(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static _Atomic int64_t threshold, on_since;
static _Atomic(parker *) next_parker;
static jclass unsafe_type;
static struct method_handle park;
static jfieldID blocker_field;

/* NULL if there is none. */
static jobject park_blocker(JNIEnv *jni) {
    jthread self = NULL;
    if ((*jni)->ExceptionCheck(jni) || (*jvm.ti)->GetCurrentThread(jvm.ti, &self) || !self)
        return NULL;
    return (*jni)->GetObjectField(jni, self, blocker_field);
}

/* For a wait that has just ended. `monitor` is NULL for a park, whose thread had already waited for
 * the same lock for `before`. */
static void submit(JNIEnv *jni, jobject monitor, int64_t start, int64_t end, int64_t before) {
    int64_t least = threshold, span = end - start;
    int64_t factor = least ? throttle_admit(THROTTLE_LOCKS, least, span, end) : 0;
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
    throttle_charge(THROTTLE_LOCKS, end);
}

static bool is_long(int64_t start, int64_t end) {
    int64_t least = threshold;
    return least && end - start >= least;
}

void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti, (void)monitor;
    int64_t id = thread ? java_thread_number(jni, thread) : 0;
    for (int64_t place = id; id && place < id + PLACES; place++) {
        struct wait *wait = &waits[place % WAITS];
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
    int64_t end = now(), id = thread ? java_thread_number(jni, thread) : 0;
    for (int64_t place = id; id && place < id + PLACES; place++) {
        struct wait *wait = &waits[place % WAITS];
        if (wait->thread != id)
            continue;
        int64_t start = wait->start;
        wait->thread = 0;
        if (start >= on_since && is_long(start, end))
            submit(jni, monitor, start, end, 0);
        return;
    }
}

static uint64_t signature_of(uintptr_t thread) {
    return hash_word(java_thread_signature(thread), java_thread_allocation_mark(thread));
}

/* A thread that is woken and loses the lock again parks many times in one wait. It allocates
 * nothing meanwhile, whereas each new wait takes a node, so its signature tells the two apart.
 * Nothing says which park is the last, so a wait that has become long is recorded bit by bit. */
static void JNICALL locks_time_park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time) {
    static _Thread_local struct {
        uint64_t signature;
        int64_t began;
        int64_t since, until; /* The part that is not recorded yet. */
        bool is_long;
    } wait;
    uintptr_t thread = java_thread_current();
    int64_t start = now();
    if (signature_of(thread) != wait.signature || start - wait.until > BETWEEN_PARKS) {
        wait.began = wait.since = start;
        wait.is_long = false;
    }
    next_parker(jni, unsafe, is_absolute, time);
    wait.until = now();
    wait.signature = signature_of(thread);
    if (!is_long(0, (wait.until - wait.since) * (wait.is_long ? PARTS : 1)))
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

static bool bind_park(JNIEnv *jni, parker *function) {
    return bind_native(jni, unsafe_type, (JNINativeMethod){"park", "(ZJ)V", (void *)function});
}

/* If another agent has come in front of ours, it goes on calling ours, so that has to stay. */
static void hook_park(JNIEnv *jni, bool is_wanted) {
    static bool is_hooked;
    parker *present = (parker *)method_native_function(method_handle_resolve(park));
    is_hooked = present == locks_time_park || (is_hooked && present != next_parker);
    if (is_wanted && !is_hooked && present) {
        next_parker = present;
        is_hooked = bind_park(jni, locks_time_park);
    } else if (!is_wanted && present == locks_time_park) {
        is_hooked = !bind_park(jni, next_parker);
    }
}

void locks_set_threshold(JNIEnv *jni, int64_t nanos) {
    bool is_on = nanos != 0, was_on = atomic_exchange(&threshold, nanos) != 0;
    if (is_on == was_on)
        return;
    on_since = now();
    for (size_t i = 0; is_on && i < WAITS; i++)
        if (waits[i].thread)
            waits[i].thread = 0; /* Its end came while the events were off. */
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on);
    hook_park(jni, is_on);
}
