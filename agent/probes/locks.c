#include "agent/probes/locks.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/bind.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/jvmti_method.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/park_blocker.h"
#include "agent/hotspot/reentry.h"
#include "agent/probes/blame.h"
#include "agent/probes/contention.h"
#include "agent/probes/lock_table.h"
#include "agent/probes/throttle.h"
#include "agent/probes/wait_graph.h"
#include "agent/probes/wait_table.h"
#include "common/hash.h"
#include "common/lock_class.h"

enum { THRESHOLD_DIVISOR = 4 /* See locks_time_park. */ };

#define MAX_PARK_GAP (10 * MILLISECOND)

typedef void JNICALL park_function(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time);

static _Atomic int64_t threshold, enabled_at, hooked_at;
static _Atomic(park_function *) original_park;
static jclass unsafe_type;
static struct method_handle park;

/* A lock that the calling thread has waited for. */
struct awaited {
    jobject object;
    bool is_park;
    uint32_t id; /* The slot's lock_to_follow. */
    int64_t waiter;
    struct lock_owner first_owner; /* As of `blocked_at`. */
    int64_t blocked_at;
};

struct lock_details locks_details(uint32_t lock, struct lock_owner owner, int64_t waiter) {
    struct lock_details details = {.lock = lock};
    owner = lock_owner_pack(owner) ? owner : lock_table_last_owner(lock);
    if (capture_enter() && owner.kind != OWNER_UNKNOWN)
        details.previous_owner = wait_graph_find_past_owner(owner);
    capture_leave();
    if (details.previous_owner.id == waiter)
        details.previous_owner = (struct thread_ref){0};
    return details;
}

/* Queues the part from `since` on of a wait that has just ended, unless it is throttled. */
static bool submit(JNIEnv *jni, struct awaited lock, int64_t began, int64_t since, int64_t end) {
    int64_t min_span = threshold;
    int64_t factor = min_span && lock.object && end > since
                         ? throttle_admit(SOURCE_lock, min_span, end - since, end)
                         : 0;
    if (!factor)
        return false;
    char name[CLASS_NAME_SIZE];
    awaited_lock_class_name(jni, lock.object, name);
    struct lock_owner later =
        contention_last_owner(heap_reference_hint(lock.object), lock.blocked_at);
    bool is_later =
        lock_owner_pack(later) && !(later.kind == OWNER_ID && later.value == (uint64_t)lock.waiter);
    struct lock_details details = locks_details(lock_table_follow(jni, lock.object, lock.id),
                                                is_later ? later : lock.first_owner, lock.waiter);
    current_thread_submit_with_extra(locks_sample(lock.is_park, began, since, end, factor), name,
                                     &details, sizeof details);
    throttle_charge(SOURCE_lock, end);
    return true;
}

static bool is_long(int64_t start, int64_t end) {
    int64_t min_span = threshold;
    return min_span && end - start >= min_span;
}

bool locks_is_current(int64_t time) { return threshold && time >= enabled_at; }

int64_t locks_hooked_at(void) { return hooked_at; }

/* An owner that only its lock stack tells must be looked for at once, among all threads. All such
 * searches together may take about a thousandth of a CPU. Past that, only the blame thread finds
 * such owners. */
static struct lock_owner search_owner(uintptr_t monitor, int64_t time) {
    enum { NANOS_TO_BEGIN = 500, NANOS_FOR_THREAD = 20, COST_FACTOR = 1000 };
    static _Atomic int64_t paid_until;
    struct lock_owner owner = {0};
    int64_t paid = paid_until;
    if (paid > time)
        return owner;
    if (capture_enter()) {
        int64_t cost = NANOS_TO_BEGIN + (int64_t)threads_limit() * NANOS_FOR_THREAD;
        paid_until = max_i64(paid, time - SECOND) + cost * COST_FACTOR;
        fault_guard_install();
        owner = wait_graph_search_lock_stacks(monitor);
    }
    capture_leave();
    return owner;
}

/* Most waits are too short to be recorded. For those, these two callbacks and locks_time_park
 * neither enter the JVM nor make a system call, and do not find out which lock it is. */
void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object) {
    (void)ti;
    int64_t id = thread ? java_thread_id(jni, thread) : 0, time = now();
    struct wait_slot *slot = id ? wait_table_add(WAIT_MONITOR, id, time, time, time) : NULL;
    if (id && !slot)
        health_add(HEALTH_droppedBusy, 1);
    if (slot) {
        uintptr_t self = java_thread_current();
        struct lock_location lock = {.object = heap_reference_hint(object),
                                     .monitor = self ? java_thread_pending_monitor(self) : 0};
        struct lock_owner owner = lock_owner_of_monitor(NULL, lock.monitor);
        owner = owner.kind == OWNER_LOCK_STACK ? search_owner(lock.monitor, time) : owner;
        atomic_store_explicit(&slot->first_owner, lock_owner_pack(owner), memory_order_relaxed);
        contention_leave(wait_table_take_field(&slot->line));
        atomic_store_explicit(&slot->line, contention_enter(lock), memory_order_release);
    }
    blame_note_wait(time);
}

void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object) {
    (void)ti;
    int64_t id = thread ? java_thread_id(jni, thread) : 0;
    struct wait_slot *slot = wait_table_find(WAIT_MONITOR, id);
    if (!slot)
        return;
    struct awaited lock = {.object = object,
                           .id = wait_table_take_field(&slot->lock_to_follow),
                           .waiter = id,
                           .first_owner = lock_owner_unpack(slot->first_owner),
                           .blocked_at = slot->entered};
    bool has_waiters = contention_leave(wait_table_take_field(&slot->line));
    int64_t began, since = wait_table_remove(slot, &began), end = now();
    bool is_recorded = since && locks_is_current(began) && is_long(began, end) &&
                       submit(jni, lock, began, since, end);
    if (lock.id && !is_recorded)
        lock_table_follow(jni, object, lock.id);
    if (has_waiters)
        contention_note_owner(heap_reference_hint(object),
                              (struct lock_owner){OWNER_ID, (uint64_t)id}, end);
}

/* The lock on which the calling thread parks. Its object is 0 if the blocker is no lock. */
struct parked_on {
    struct lock_location location;
    struct lock_owner owner;
    int64_t waiter;
};

static struct parked_on ask_for_blocker(JNIEnv *jni) {
    jobject blocker = park_blocker_of_current(jni);
    char name[CLASS_NAME_SIZE] = "";
    if (blocker)
        jvm_class_name((*jni)->GetObjectClass(jni, blocker), name, sizeof name);
    return (struct parked_on){.location.object =
                                  lock_class_is_contended(name) ? heap_reference_hint(blocker) : 0};
}

/* Reads the heap, which takes a fraction of the time of JNI. Only a collection that begins
 * meanwhile can make that fault, so it does without the system call of fault_guard_install: the
 * agent's threads call that many times a second. */
static struct parked_on read_blocker(JNIEnv *jni, uintptr_t thread) {
    struct parked_on found = {0};
    struct heap_reader heap;
    if (!thread || !heap_begin(&heap))
        return ask_for_blocker(jni);
    uintptr_t object = awaited_lock_blocker(&heap, thread);
    if (heap_is_object(object) && park_blocker_is_lock(heap_class_name(object)))
        found = (struct parked_on){{.object = object, .epoch = heap.epoch},
                                   lock_owner_id_of_blocker(&heap, object),
                                   awaited_lock_waiter_id(&heap, thread)};
    return heap_is_valid(&heap) ? found : ask_for_blocker(jni);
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
    /* The JVM loads this function's address plainly. Pairs with the store of original_park. */
    atomic_thread_fence(memory_order_acquire);
    uintptr_t thread = java_thread_current();
    struct parked_on blocker = threshold ? read_blocker(jni, thread) : (struct parked_on){0};
    if (!blocker.location.object) {
        original_park(jni, unsafe, is_absolute, time);
        wait.signature = 0;
        return;
    }
    int64_t start = now();
    if (signature_of(thread) != wait.signature || start - wait.until > MAX_PARK_GAP) {
        wait.began = wait.since = start;
        wait.is_long = false;
    }
    int64_t began = wait.began, since = wait.since;
    struct wait_slot *slot = wait_table_add(WAIT_PARK, current_thread_tid(), began, since, start);
    uint32_t line = contention_enter(blocker.location);
    blame_note_wait(start);
    original_park(jni, unsafe, is_absolute, time);
    bool has_waiters = contention_leave(line);
    struct awaited lock = {.is_park = true,
                           .id = slot ? wait_table_take_field(&slot->lock_to_follow) : 0,
                           .waiter = blocker.waiter,
                           .first_owner = blocker.owner,
                           .blocked_at = start};
    if (slot)
        wait.since = wait_table_remove(slot, &wait.began);
    wait.until = now();
    wait.signature = signature_of(thread);
    bool is_due = wait.since != since || wait.began != began ||
                  is_long(0, (wait.until - wait.since) * (wait.is_long ? THRESHOLD_DIVISOR : 1));
    lock.object = is_due || lock.id ? park_blocker_of_current(jni) : NULL;
    if (!(is_due && submit(jni, lock, wait.began, wait.since, wait.until)) && lock.id)
        lock_table_follow(jni, lock.object, lock.id);
    if (is_due) {
        wait.since = wait.until;
        wait.is_long = true;
    }
    /* A thread that wakes to find the lock free is about to take it. */
    if (has_waiters && (blocker = read_blocker(jni, thread)).owner.kind == OWNER_NONE)
        contention_note_owner(blocker.location.object,
                              (struct lock_owner){OWNER_ID, (uint64_t)blocker.waiter}, wait.until);
}

static bool find_park(JNIEnv *jni) {
    jclass unsafe = park_blocker_prepare(jni) ? (*jni)->FindClass(jni, bind_unsafe()) : NULL;
    park = java_call_find(jni, unsafe, "park", "(ZJ)V");
    unsafe_type = park.bits ? (*jni)->NewGlobalRef(jni, unsafe) : NULL;
    (*jni)->ExceptionClear(jni);
    reentry_prepare(jni);
    return unsafe_type != NULL;
}

bool locks_prepare(JNIEnv *jni, struct error *err) {
    const jvmtiCapabilities needed = {.can_generate_monitor_events = 1};
    if (!features_require(FEATURE_OBJECTS, "lock", err))
        return false;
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
    park_function *current =
        (park_function *)method_native_function(jvmti_method_address(jni, park));
    is_hooked = current == locks_time_park || (is_hooked && current != original_park);
    if (is_wanted && !is_hooked && current) {
        original_park = current;
        is_hooked = bind_park(jni, locks_time_park);
    } else if (!is_wanted && current == locks_time_park) {
        is_hooked = !bind_park(jni, original_park);
    }
}

static void uncount_monitors(void) {
    for (uint32_t position = 0, line; (line = wait_table_take_next_line(&position)) != 0;)
        contention_leave(line);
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
        fault_guard_install(); /* For read_blocker. */
        uncount_monitors();
        wait_table_clear_monitors(); /* Those waits may have ended while the events were off. */
    }
    lock_table_switch(jni, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
    jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on);
    hook_park(jni, is_on);
    hooked_at = is_on ? now() : 0;
    if (!is_on)
        uncount_monitors();
}
