#include "agent/probes/stalls.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm_imports.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/vm_waits.h"
#include "agent/probes/collections.h"
#include <errno.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#define LEAST_ONGOING (500 * MILLISECOND)

enum {
    SLOTS = 1024,
    THREAD_NAME_SIZE = 64,
    /* A wait that only polls follow is queued when this fraction of its age is new. */
    POLLED_AGE_DIVISOR = 20,
};

struct stall {
    enum vm_wait kind;
    pid_t tid;
    bool is_polled; /* It began before the hooks were set. */
    int64_t began;
    struct class_wait awaited;
    char initializer[THREAD_NAME_SIZE];
};

/* Neither the waiter nor the writer thread waits for the other. If the wait ends while the writer
 * thread is READING the slot, that thread frees it. */
enum slot_state { FREE, FILLING, WAITING, READING, ENDED };

static struct slot {
    _Atomic enum slot_state state;
    _Atomic int64_t since; /* The start of the part that is not yet queued; 0 once it has ended. */
    struct stall stall;
} slots[SLOTS];

static _Atomic int64_t turned_on_at; /* 0 while it is off. */
static bool has_polled_waits;

/* Returns NULL if all are taken. The wait is then recorded only when it ends. */
static struct slot *add(const struct stall *stall) {
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        enum slot_state expected = FREE;
        if (slot->state == FREE &&
            atomic_compare_exchange_strong(&slot->state, &expected, FILLING)) {
            slot->stall = *stall;
            slot->since = stall->began;
            slot->state = WAITING;
            return slot;
        }
    }
    return NULL;
}

/* Returns the start of the part that is left to record. */
static int64_t remove_slot(struct slot *slot) {
    int64_t since = atomic_exchange(&slot->since, 0);
    if (atomic_exchange(&slot->state, ENDED) == WAITING)
        slot->state = FREE;
    return since;
}

static bool begin_reading(struct slot *slot) {
    return slot->state == WAITING &&
           atomic_compare_exchange_strong(&slot->state, &(enum slot_state){WAITING}, READING);
}

static void end_reading(struct slot *slot) {
    if (!atomic_compare_exchange_strong(&slot->state, &(enum slot_state){READING}, WAITING))
        slot->state = FREE;
}

/* Shorter waits are recorded at random, with this as their weight. ZGC stalls a thread only a few
 * times in a cycle, so its stalls need no such limit. */
static int64_t always_recorded(const struct stall *stall) {
    return stall->kind == VM_WAIT_ZGC_STALL ? 0 : MILLISECOND;
}

/* Between capture_enter and capture_leave. */
static bool find_class(struct stall *stall, uintptr_t java_thread, uintptr_t sp) {
    if (!vm_waits_find_class(java_thread, sp, &stall->awaited))
        return false;
    threads_lock();
    const struct thread *other = threads_find(java_thread_tid(stall->awaited.initializer));
    snprintf(stall->initializer, sizeof stall->initializer, "%s",
             other && other->java_name ? other->java_name : "");
    threads_unlock();
    return true;
}

/* Queues the part from `since` until now. The writer thread passes the slot, and gets the part
 * only if the wait has not ended during the walk. */
static void submit(struct capture *capture, const struct stall *stall, int64_t since,
                   struct slot *slot) {
    struct thread *thread = threads_find(stall->tid);
    uintptr_t java_thread = thread && thread->is_selected ? thread->java_thread : 0;
    struct capture_walker *walker = java_thread ? capture_claim_walker(capture) : NULL;
    if (!walker)
        return;
    struct walk_result stack = walk_callers(walker->walker, java_thread);
    int64_t start = max_i64(since, turned_on_at), until = now();
    bool goes_on = since > max_i64(stall->began, turned_on_at);
    struct sample sample = {.source = SOURCE_stall,
                            .context = capture_context(thread, stack.mounted.id),
                            .time = start,
                            .span = until - start,
                            .weight = max_i64(until - start, goes_on ? 0 : always_recorded(stall)),
                            .thread = threads_index(thread),
                            .number = stall->kind | (goes_on ? STALL_GOES_ON : 0),
                            .is_text = true};
    char text[CLASS_NAME_SIZE] = "";
    if (stall->kind == VM_WAIT_CLASS_INIT &&
        method_symbol_text(safe_fetch(stall->awaited.type + vm.class_name), text,
                           sizeof text - THREAD_NAME_SIZE))
        stpcpy(stpcpy(text + strlen(text), "\n"), stall->initializer);
    bool is_stall = stall->kind != VM_WAIT_ZGC_STALL ||
                    !vm_waits_asks_for_collection(stack.frames, stack.count);
    /* Finishes the reads of the stack before the check. Pairs with the exchange in remove_slot. */
    atomic_thread_fence(memory_order_acquire);
    if (is_stall && (!slot || atomic_compare_exchange_strong(&slot->since, &since, until)))
        capture_submit_event(capture, &sample, &stack, text);
    capture_release_walker(walker);
}

/* The rest of the waiter's side. Each hook first asks whether the wait is of interest, and if not
 * ends in a tail call, so that other waits have no frame of the agent in their stacks. */

/* Between capture_enter and capture_leave. 0 unless the caller is a Java thread that is sampled. */
static uintptr_t own_java_thread(void) {
    const struct thread *thread = threads_find(current_thread_tid());
    uintptr_t java_thread = thread && thread->is_selected ? thread->java_thread : 0;
    return java_thread == java_thread_current() ? java_thread : 0;
}

/* A stall of ZGC begins as the thread wakes the collector, which may well take its CPU. So the
 * thread's latest such signal is remembered, with the call into the JVM that made it. */
static _Thread_local struct {
    int64_t time;
    uint64_t call;
} last_signal;

__attribute__((noinline)) static void note_signal(void) {
    uintptr_t java_thread = capture_enter() && turned_on_at ? own_java_thread() : 0;
    uint64_t call = java_thread ? vm_waits_current_call(java_thread) : 0;
    capture_leave();
    if (call && (call != last_signal.call || !last_signal.time)) {
        last_signal.time = now();
        last_signal.call = call;
    }
}

/* The calling thread is about to block on one of the two. */
__attribute__((noinline)) static enum vm_wait classify(const pthread_cond_t *condition,
                                                       const sem_t *semaphore) {
    if (!turned_on_at)
        return VM_WAIT_OTHER;
    uintptr_t java_thread = capture_enter() ? own_java_thread() : 0;
    enum vm_wait kind = VM_WAIT_OTHER;
    if (java_thread)
        kind = condition ? vm_waits_of_condition(java_thread, condition)
                         : vm_waits_of_semaphore(java_thread, semaphore);
    else
        collections_check_cycle();
    struct class_wait awaited;
    if (kind == VM_WAIT_CLASS_INIT &&
        !vm_waits_find_class(java_thread, (uintptr_t)__builtin_frame_address(0), &awaited))
        kind = VM_WAIT_OTHER;
    capture_leave();
    return kind;
}

/* Returns the stall's slot, if it gets one. */
static struct slot *begin(struct stall *stall, enum vm_wait kind) {
    *stall = (struct stall){.kind = kind, .tid = current_thread_tid(), .began = now()};
    if (kind == VM_WAIT_ZGC_STALL && last_signal.time &&
        last_signal.call == vm_waits_current_call(java_thread_current()))
        stall->began = last_signal.time;
    if (kind == VM_WAIT_CLASS_INIT) {
        if (!capture_enter() ||
            !find_class(stall, java_thread_current(), (uintptr_t)__builtin_frame_address(0)))
            stall->kind = VM_WAIT_OTHER;
        capture_leave();
    }
    return stall->kind ? add(stall) : NULL;
}

static void record(const struct stall *stall, int64_t since) {
    int saved_errno = errno;
    int64_t time = now();
    struct capture *capture = capture_enter();
    if (capture && stall->kind && turned_on_at &&
        current_thread_random() * (double)always_recorded(stall) < (double)(time - stall->began)) {
        submit(capture, stall, since, NULL);
        health_add(HEALTH_probeTime, min_i64(now() - time, MILLISECOND));
    }
    capture_leave();
    errno = saved_errno;
}

/* A thread that ZGC has woken takes the allocator's mutex next, which the collector's thread may
 * hold for milliseconds if it has lost its CPU. So such a stall ends when a mutex is unlocked. */
static atomic_uint woken_threads;
static _Thread_local struct {
    struct stall stall;
    int64_t since; /* 0 unless the stall is still to be recorded. */
    int64_t at;
} woken;

static void end(const struct stall *stall, struct slot *slot, bool can_defer) {
    last_signal.time = 0;
    int64_t since = slot ? remove_slot(slot) : stall->began;
    if (stall->kind != VM_WAIT_ZGC_STALL || !can_defer) {
        record(stall, since);
        return;
    }
    woken_threads += !woken.since;
    woken.stall = *stall;
    woken.since = since;
    woken.at = now();
}

static void end_after_unlock(void) {
    int64_t since = woken.since;
    if (!since)
        return;
    woken.since = 0;
    woken_threads--;
    if (woken.at >= turned_on_at)
        record(&woken.stall, since);
    if (last_signal.time) /* It has asked for another collection, and is about to wait again. */
        last_signal.time = now();
}

typedef int wait_function(pthread_cond_t *, pthread_mutex_t *);
typedef int timed_wait_function(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
typedef int semaphore_function(sem_t *);
typedef int signal_function(pthread_cond_t *);
typedef int unlock_function(pthread_mutex_t *);

static wait_function on_wait;
static timed_wait_function on_timed_wait;
static semaphore_function on_semaphore_wait;
static signal_function on_signal;
static unlock_function on_unlock;

static struct jvm_import untimed = {"pthread_cond_wait", pthread_cond_wait, .hook = on_wait},
                         timed = {"pthread_cond_timedwait", pthread_cond_timedwait,
                                  .hook = on_timed_wait},
                         on_semaphore = {"sem_wait", sem_wait, .hook = on_semaphore_wait},
                         signalling = {"pthread_cond_signal", pthread_cond_signal,
                                       .hook = on_signal},
                         unlocking = {"pthread_mutex_unlock", pthread_mutex_unlock,
                                      .hook = on_unlock};

static atomic_bool sees_unlocks;

/* Waits on the semaphore if there is one, and otherwise on the condition. */
__attribute__((noinline)) static int time_stall(enum vm_wait kind, pthread_cond_t *condition,
                                                pthread_mutex_t *mutex,
                                                const struct timespec *deadline, sem_t *semaphore) {
    struct stall stall;
    struct slot *slot = begin(&stall, kind);
    int result = semaphore  ? ((semaphore_function *)on_semaphore.next)(semaphore)
                 : deadline ? ((timed_wait_function *)timed.next)(condition, mutex, deadline)
                            : ((wait_function *)untimed.next)(condition, mutex);
    end(&stall, slot, sees_unlocks);
    return result;
}

static int on_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    enum vm_wait kind = classify(condition, NULL);
    if (kind)
        return time_stall(kind, condition, mutex, NULL, NULL);
    return ((wait_function *)untimed.next)(condition, mutex);
}

static int on_timed_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                         const struct timespec *deadline) {
    enum vm_wait kind = classify(condition, NULL);
    if (kind)
        return time_stall(kind, condition, mutex, deadline, NULL);
    return ((timed_wait_function *)timed.next)(condition, mutex, deadline);
}

static int on_semaphore_wait(sem_t *semaphore) {
    enum vm_wait kind = classify(NULL, semaphore);
    if (kind)
        return time_stall(kind, NULL, NULL, NULL, semaphore);
    return ((semaphore_function *)on_semaphore.next)(semaphore);
}

static int on_signal(pthread_cond_t *condition) {
    note_signal();
    return ((signal_function *)signalling.next)(condition);
}

__attribute__((noinline)) static int unlock_and_end(pthread_mutex_t *mutex) {
    int result = ((unlock_function *)unlocking.next)(mutex);
    end_after_unlock();
    return result;
}

static int on_unlock(pthread_mutex_t *mutex) {
    if (atomic_load_explicit(&woken_threads, memory_order_relaxed))
        return unlock_and_end(mutex);
    return ((unlock_function *)unlocking.next)(mutex);
}

/* The rest is the writer thread's side. */

static bool has_hooked_wait(pid_t tid) {
    bool is_found = false;
    for (struct slot *slot = slots; slot < slots + SLOTS && !is_found; slot++) {
        if (!begin_reading(slot))
            continue;
        is_found = slot->stall.tid == tid && !slot->stall.is_polled;
        end_reading(slot);
    }
    return is_found;
}

static void find_earlier_waits(void) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        const struct thread *thread = threads_at(i);
        uintptr_t java_thread = thread->phase == PHASE_LIVE ? thread->java_thread : 0;
        struct stall stall = {VM_WAIT_CLASS_INIT, thread->tid, .is_polled = true,
                              .began = turned_on_at};
        if (java_thread && vm_waits_is_on_init_lock(java_thread) &&
            find_class(&stall, java_thread, 0))
            has_polled_waits |= add(&stall) != NULL;
    }
}

static void queue_part(struct capture *capture, struct slot *slot, bool is_due) {
    const struct stall *stall = &slot->stall;
    int64_t since = slot->since, time = now(), age = time - stall->began;
    if (!stall->is_polled) {
        if (since && is_due && age >= LEAST_ONGOING)
            submit(capture, stall, since, slot);
    } else if (!capture || !vm_waits_is_initializing(stall->awaited) ||
               has_hooked_wait(stall->tid)) {
        remove_slot(slot);
    } else {
        has_polled_waits = true;
        if (is_due || time - since >= age / POLLED_AGE_DIVISOR)
            submit(capture, stall, since, slot);
    }
}

/* Without a capture, and with `is_due` false, it only drops the waits that are polled. */
static void queue_parts(struct capture *capture, bool is_due) {
    has_polled_waits = false;
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (!begin_reading(slot))
            continue;
        queue_part(capture, slot, is_due);
        end_reading(slot);
    }
}

static void queue_ongoing(bool is_due) {
    struct capture *capture = capture_enter();
    if (capture && turned_on_at && (is_due || has_polled_waits)) {
        fault_guard_install();
        queue_parts(capture, is_due);
    }
    capture_leave();
}

void stalls_poll(void) { queue_ongoing(false); }

void stalls_catch_up(void) { queue_ongoing(true); }

bool stalls_set(bool is_on) {
    bool is_hooked = jvm_imports_hook(&untimed, is_on);
    is_hooked &=
        jvm_imports_hook(&timed, is_on && collector_is_shenandoah()) || !collector_is_shenandoah();
    is_hooked &=
        jvm_imports_hook(&on_semaphore, is_on && collector_is_zgc()) || !collector_is_zgc();
    jvm_imports_hook(&signalling, is_on && collector_is_zgc());
    sees_unlocks = jvm_imports_hook(&unlocking, is_on && collector_is_zgc());
    if (is_on && !turned_on_at) {
        turned_on_at = now();
        fault_guard_install();
        if (capture_enter())
            find_earlier_waits();
        capture_leave();
    } else if (!is_on && turned_on_at) {
        turned_on_at = 0;
        queue_parts(NULL, false);
    }
    return is_on && is_hooked;
}

size_t stalls_memory(void) { return turned_on_at ? sizeof slots : 0; }
