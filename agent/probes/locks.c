#include "agent/probes/locks.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/bind.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/probes/blame.h"
#include "agent/probes/lock_table.h"
#include "agent/probes/park_blocker.h"
#include "agent/probes/throttle.h"
#include "agent/probes/wait_graph.h"
#include "agent/probes/wait_table.h"
#include "common/hash.h"

enum { THRESHOLD_DIVISOR = 4 /* See locks_time_park. */ };

#define MAX_PARK_GAP (10 * MILLISECOND)

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static _Atomic int64_t threshold, enabled_at, hooked_at;
static _Atomic(park_function *) original_park;
static jclass unsafe_type;
static struct method_handle park;

/* A lock while the calling thread waits for it. */
struct awaited {
    jobject object;
    uint32_t id;
    bool is_park;
};

struct lock_details locks_details(uint32_t lock, int64_t waiter) {
    struct lock_details details = {.lock = lock};
    struct lock_owner owner = lock_table_last_owner(lock);
    if (capture_enter() && owner.kind != OWNER_UNKNOWN)
        details.previous_owner = wait_graph_find_past_owner(owner);
    capture_leave();
    if (details.previous_owner.id == waiter)
        details.previous_owner = (struct thread_ref){0};
    return details;
}

/* Queues the part from `since` on of a wait that has just ended. */
static void submit(JNIEnv *jni, struct awaited lock, int64_t waiter, int64_t began, int64_t since,
                   int64_t end) {
    int64_t min_span = threshold;
    int64_t factor =
        min_span && end > since ? throttle_admit(SOURCE_lock, min_span, end - since, end) : 0;
    if (!factor)
        return;
    char name[CLASS_NAME_SIZE];
    jvm_class_name((*jni)->GetObjectClass(jni, lock.object), name, sizeof name);
    uint32_t late_id = lock.id ? 0 : lock_table_enter(jni, lock.object);
    struct lock_details details = locks_details(lock.id ? lock.id : late_id, waiter);
    lock_table_leave(jni, late_id);
    current_thread_submit_with_extra(locks_sample(lock.is_park, began, since, end, factor), name,
                                     &details, sizeof details);
    throttle_charge(SOURCE_lock, end);
}

static bool is_long(int64_t start, int64_t end) {
    int64_t min_span = threshold;
    return min_span && end - start >= min_span;
}

bool locks_is_current(int64_t time) { return threshold && time >= enabled_at; }

int64_t locks_hooked_at(void) { return hooked_at; }

/* An owner that only its lock stack tells must be looked for at once, which takes long among many
 * threads. */
static void note_monitor_owner(uint32_t lock) {
    enum { MOST_THREADS_TO_SEARCH = 1000 };
    uintptr_t self = java_thread_current(), monitor = self ? java_thread_pending_monitor(self) : 0;
    struct lock_owner owner = lock_owner_of_monitor(NULL, monitor);
    if (owner.kind == OWNER_LOCK_STACK) {
        if (capture_enter() && threads_limit() <= MOST_THREADS_TO_SEARCH) {
            fault_guard_install();
            owner = wait_graph_search_lock_stacks(monitor);
        }
        capture_leave();
    }
    lock_table_note_monitor(lock, monitor);
    lock_table_note_owner(lock, owner);
}

void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti;
    int64_t id = thread ? java_thread_id(jni, thread) : 0, time = now();
    struct wait_slot *slot = id ? wait_table_add(WAIT_MONITOR, id, time, time, time) : NULL;
    if (id && !slot)
        health_add(HEALTH_droppedBusy, 1);
    uint32_t lock = slot ? lock_table_enter(jni, monitor) : 0;
    if (lock) {
        note_monitor_owner(lock);
        lock_table_leave(jni, atomic_exchange(&slot->lock, lock));
    }
    blame_note_wait(time);
}

void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor) {
    (void)ti;
    int64_t id = thread ? java_thread_id(jni, thread) : 0;
    struct wait_slot *slot = wait_table_find(WAIT_MONITOR, id);
    if (!slot)
        return;
    struct awaited lock = {monitor, atomic_exchange(&slot->lock, 0), false};
    int64_t began, since = wait_table_remove(slot, &began), end = now();
    if (since && locks_is_current(began) && is_long(began, end))
        submit(jni, lock, id, began, since, end);
    lock_table_note_owner(lock.id, (struct lock_owner){OWNER_ID, (uint64_t)id});
    lock_table_leave(jni, lock.id);
}

static uint64_t signature_of(uintptr_t thread) {
    return hash_word(java_thread_signature(thread), java_thread_allocation_mark(thread));
}

/* Replaces Unsafe.park. A thread that is woken and loses the lock again parks many times in one
 * wait. It allocates nothing between those parks, whereas each new wait allocates a queue node. So
 * an unchanged signature, which covers the thread's allocations, means the same wait.
 *
 * Nothing tells which park is the last. So once a wait has reached the threshold, its rest is
 * recorded in parts of at least 1/THRESHOLD_DIVISOR of the threshold. If the writer thread has
 * taken a part during this park, the park's rest is recorded however short it is. */
static void JNICALL locks_time_park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time) {
    static _Thread_local struct {
        uint64_t signature;
        int64_t began;
        int64_t since, until; /* The part that is not recorded yet. */
        bool is_long;
    } wait;
    struct park_blocker blocker = threshold ? park_blocker_read(jni) : (struct park_blocker){0};
    if (!blocker.lock) {
        original_park(jni, unsafe, is_absolute, time);
        wait.signature = 0;
        return;
    }
    uintptr_t thread = java_thread_current();
    int64_t start = now();
    if (signature_of(thread) != wait.signature || start - wait.until > MAX_PARK_GAP) {
        wait.began = wait.since = start;
        wait.is_long = false;
    }
    int64_t began = wait.began, since = wait.since;
    struct wait_slot *slot = wait_table_add(WAIT_PARK, current_thread_tid(), began, since, start);
    struct awaited lock = {blocker.lock, lock_table_enter(jni, blocker.lock), true};
    lock_table_note_owner(lock.id, park_blocker_owner(jni, blocker));
    blame_note_wait(start);
    original_park(jni, unsafe, is_absolute, time);
    if (slot)
        wait.since = wait_table_remove(slot, &wait.began);
    wait.until = now();
    wait.signature = signature_of(thread);
    if (!(*jni)->ExceptionCheck(jni) &&
        (wait.since != since || wait.began != began ||
         is_long(0, (wait.until - wait.since) * (wait.is_long ? THRESHOLD_DIVISOR : 1)))) {
        submit(jni, lock, blocker.waiter, wait.began, wait.since, wait.until);
        wait.since = wait.until;
        wait.is_long = true;
    }
    /* A thread that wakes to find the lock free is about to take it. */
    if (park_blocker_owner(jni, blocker).kind == OWNER_NONE)
        lock_table_note_owner(lock.id, (struct lock_owner){OWNER_ID, (uint64_t)blocker.waiter});
    lock_table_leave(jni, lock.id);
}

static bool find_park(JNIEnv *jni) {
    jclass unsafe = park_blocker_prepare(jni) ? (*jni)->FindClass(jni, bind_unsafe()) : NULL;
    park = java_call_find(jni, unsafe, "park", "(ZJ)V");
    unsafe_type = park.bits ? (*jni)->NewGlobalRef(jni, unsafe) : NULL;
    (*jni)->ExceptionClear(jni);
    return unsafe_type != NULL;
}

bool locks_prepare(JNIEnv *jni, struct error *err) {
    const jvmtiCapabilities needed = {.can_generate_monitor_events = 1};
    return (wait_table_create() &&
            (*jvm.ti)->AddCapabilities(jvm.ti, &needed) == JVMTI_ERROR_NONE &&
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

static void unpin_monitors(JNIEnv *jni) {
    for (uint32_t position = 0, lock; (lock = wait_table_take_next_lock(&position)) != 0;)
        lock_table_leave(jni, lock);
}

void locks_set_threshold(JNIEnv *jni, int64_t nanos) {
    bool is_on = nanos != 0, was_on = threshold != 0;
    if (is_on != was_on) {
        hooked_at = 0;
        enabled_at = now();
    }
    threshold = nanos;
    if (is_on == was_on)
        return;
    if (is_on) {
        unpin_monitors(jni);
        wait_table_clear_monitors(); /* Those waits may have ended while the events were off. */
    }
    lock_table_switch(jni, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on);
    hook_park(jni, is_on);
    hooked_at = is_on ? now() : 0;
    if (!is_on)
        unpin_monitors(jni);
}
