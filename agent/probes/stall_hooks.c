/* Each hook first asks whether the wait is of interest, and if not ends in a tail call, so that
 * other waits have no frame of the agent in their stacks. */
#include "agent/probes/stall_hooks.h"

#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm_imports.h"
#include "agent/probes/collections.h"
#include "agent/probes/stalls.h"
#include <semaphore.h>

/* Between capture_enter and capture_leave. 0 unless the caller is a Java thread that is sampled. */
static uintptr_t own_java_thread(void) {
    const struct thread *thread = threads_find(current_thread_tid());
    uintptr_t java_thread = thread && thread->is_selected ? thread->java_thread : 0;
    return java_thread == java_thread_current() ? java_thread : 0;
}

/* A stall can begin before its wait, within one call into the JVM. ZGC's begins as the thread wakes
 * the collector, which may well take its CPU. Shenandoah paces in a series of waits, each of which
 * counts from the end of the one before. */
static _Thread_local struct {
    int64_t time;
    uint64_t call;
} prelude;

__attribute__((noinline)) static void note_signal(void) {
    uintptr_t java_thread = capture_enter() && stalls_turned_on_at() ? own_java_thread() : 0;
    uint64_t call = java_thread ? vm_waits_current_call(java_thread) : 0;
    capture_leave();
    if (call && (call != prelude.call || !prelude.time)) {
        prelude.time = now();
        prelude.call = call;
    }
}

/* The calling thread is about to block on one of the two. */
__attribute__((noinline)) static enum vm_wait classify(const pthread_cond_t *condition,
                                                       const sem_t *semaphore) {
    if (!stalls_turned_on_at())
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

static struct stall_slot *begin(struct stall *stall, enum vm_wait kind) {
    *stall = (struct stall){.kind = kind, .tid = current_thread_tid(), .began = now()};
    if ((kind == VM_WAIT_ZGC_STALL || kind == VM_WAIT_PACING) && prelude.time &&
        prelude.call == vm_waits_current_call(java_thread_current()))
        stall->began = max_i64(prelude.time, stalls_turned_on_at());
    return stalls_begin(stall);
}

/* A thread that ZGC has woken takes the allocator's mutex next, which the collector's thread may
 * hold for milliseconds if it has lost its CPU. So such a stall ends when a mutex is unlocked. If
 * that is in a later call into the JVM, the wait was for something else, such as System.gc. */
static atomic_uint woken_threads;
static _Thread_local struct {
    struct stall stall;
    int64_t since; /* 0 unless the stall is still to be recorded. */
    int64_t at;
    uint64_t call;
} woken;

static void end(const struct stall *stall, struct stall_slot *slot, bool can_defer) {
    prelude.time = 0;
    int64_t since = stalls_end(stall, slot);
    if (stall->kind != VM_WAIT_ZGC_STALL || !can_defer) {
        int64_t until = stalls_record(stall, since);
        if (stall->kind == VM_WAIT_PACING) {
            prelude.time = until;
            prelude.call = vm_waits_current_call(java_thread_current());
        }
        return;
    }
    woken_threads += !woken.since;
    woken.stall = *stall;
    woken.since = since;
    woken.at = now();
    woken.call = vm_waits_current_call(java_thread_current());
}

static void end_after_unlock(void) {
    int64_t since = woken.since;
    if (!since)
        return;
    woken.since = 0;
    woken_threads--;
    uintptr_t java_thread = java_thread_current();
    if (woken.at >= stalls_turned_on_at() && java_thread &&
        woken.call == vm_waits_current_call(java_thread))
        stalls_record(&woken.stall, since);
    if (prelude.time) /* It has asked for another collection, and is about to wait again. */
        prelude.time = now();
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
    struct stall_slot *slot = begin(&stall, kind);
    int result = semaphore ? ((semaphore_function *)jvm_imports_next(&on_semaphore))(semaphore)
                 : deadline
                     ? ((timed_wait_function *)jvm_imports_next(&timed))(condition, mutex, deadline)
                     : ((wait_function *)jvm_imports_next(&untimed))(condition, mutex);
    end(&stall, slot, sees_unlocks);
    return result;
}

static int on_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    enum vm_wait kind = classify(condition, NULL);
    if (kind)
        return time_stall(kind, condition, mutex, NULL, NULL);
    return ((wait_function *)jvm_imports_next(&untimed))(condition, mutex);
}

static int on_timed_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                         const struct timespec *deadline) {
    enum vm_wait kind = classify(condition, NULL);
    if (kind)
        return time_stall(kind, condition, mutex, deadline, NULL);
    return ((timed_wait_function *)jvm_imports_next(&timed))(condition, mutex, deadline);
}

static int on_semaphore_wait(sem_t *semaphore) {
    enum vm_wait kind = classify(NULL, semaphore);
    if (kind)
        return time_stall(kind, NULL, NULL, NULL, semaphore);
    return ((semaphore_function *)jvm_imports_next(&on_semaphore))(semaphore);
}

static int on_signal(pthread_cond_t *condition) {
    note_signal();
    return ((signal_function *)jvm_imports_next(&signalling))(condition);
}

__attribute__((noinline)) static int unlock_and_end(pthread_mutex_t *mutex) {
    int result = ((unlock_function *)jvm_imports_next(&unlocking))(mutex);
    end_after_unlock();
    return result;
}

static int on_unlock(pthread_mutex_t *mutex) {
    if (atomic_load_explicit(&woken_threads, memory_order_relaxed))
        return unlock_and_end(mutex);
    return ((unlock_function *)jvm_imports_next(&unlocking))(mutex);
}

bool stall_hooks_set(bool is_on) {
    bool is_hooked = jvm_imports_hook(&untimed, is_on);
    is_hooked &=
        jvm_imports_hook(&timed, is_on && collector_is_shenandoah()) || !collector_is_shenandoah();
    is_hooked &=
        jvm_imports_hook(&on_semaphore, is_on && collector_is_zgc()) || !collector_is_zgc();
    jvm_imports_hook(&signalling, is_on && collector_is_zgc());
    sees_unlocks = jvm_imports_hook(&unlocking, is_on && collector_is_zgc());
    stalls_set(is_on);
    return is_on && is_hooked;
}
