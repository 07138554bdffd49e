#include "agent/sampling/thread_discovery.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/proc_task.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/thread_list.h"
#include "agent/sampling/blocked.h"
#include "agent/sampling/timers.h"
#include "common/buffer.h"
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* CPU time that is unsampled for this many ticks is not merely waiting for the next signal. */
enum { OVERDUE_TICKS = 32 };

/* Both are guarded by the threads' lock. JVMTI callbacks and the JVM call thread can outlive a
 * recording, so they find its object here, and must read `current` again whenever they have dropped
 * the lock. While it is set, the thread table exists. */
static struct thread_discovery *current;
static struct buffer released; /* Global references that wait to be deleted. */

/* With the lock. The object that takes new threads now, or NULL. */
static struct thread_discovery *accepting(void) {
    return current && current->is_accepting ? current : NULL;
}

static void read_own_clocks(struct moment *moment) {
    moment->cpu = now_cpu(0);
    moment->time = now();
}

/* The caller frees the name. Returns NULL when out of memory. */
static char *read_java_name(JNIEnv *jni, jthread object) {
    char text[THREAD_NAME_SIZE];
    java_thread_name(jni, object, text, sizeof text);
    return strdup(text);
}

/* `is_new` says that the caller is that thread, in its ThreadStart event. */
static void add_java_thread(JNIEnv *jni, jthread object, uintptr_t java_thread, pid_t tid,
                            bool is_new) {
    char text[THREAD_NAME_SIZE];
    jvm_thread_name(jni, object, text, sizeof text);
    char *name = strdup(text); /* If NULL, the name is read again for the first sample. */
    int64_t number = java_thread_id(jni, object);
    jobject reference = (*jni)->NewGlobalRef(jni, object);
    threads_lock();
    struct thread_discovery *discovery = accepting();
    struct thread *thread = discovery && reference ? threads_find(tid) : NULL;
    bool was_found = thread != NULL,
         is_known = thread && thread->object && thread->java_thread == java_thread;
    if (thread && !is_known && thread->object) { /* The tid is back as another Thread. */
        admission_retire(&discovery->admission, thread);
        thread = NULL;
    }
    struct skipped_thread *skipped = NULL;
    if (!thread && discovery && reference)
        thread = admission_add(&discovery->admission, tid, is_new, &skipped);
    if (skipped && skipped->java_thread != java_thread) {
        admission_forget_java(&discovery->admission, skipped);
        *skipped =
            (struct skipped_thread){tid, skipped->mark, java_thread, number, reference, name};
        name = NULL;
        reference = NULL;
    }
    if (thread && !is_known) {
        if (is_new)
            read_own_clocks(&thread->started);
        thread->java_name = name;
        thread->number = number;
        thread->object = reference;
        thread->java_thread = java_thread;
        admission_select(&discovery->admission, thread,
                         options_select_thread(discovery->options, text));
        if (is_new && !was_found && thread->has_timer)
            admission_submit_unseen(&discovery->admission, thread,
                                    min_i64(thread->started.cpu, now() - discovery->start_time));
        name = NULL;
        reference = NULL;
    }
    threads_unlock();
    free(name);
    (*jni)->DeleteGlobalRef(jni, reference);
}

void thread_discovery_java_thread_started(JNIEnv *jni, jthread object) {
    add_java_thread(jni, object, java_thread_current(), (pid_t)syscall(SYS_gettid), true);
}

/* The time since a thread's last signal is usually under a period, and its first sample has made up
 * for that on average. If the kernel's ticks have missed the thread, it can be far more, or there
 * may be too few first samples. */
static void submit_overdue_at_end(struct thread_discovery *discovery, struct thread *thread) {
    const struct timing *timing = &discovery->capture->timing;
    int64_t overdue = cpu_meter_take_unsampled(&thread->meter, thread->ended.cpu,
                                               timing->period + 2 * timing->tick);
    overdue += shortfall_add(&discovery->shortfall,
                             max_i64(thread->ended.cpu - thread->meter.accounted, 0),
                             thread->meter.advance, thread->meter.step);
    if (overdue)
        admission_submit_unseen(&discovery->admission, thread, overdue);
}

/* The timers stay: a thread that C code started lives on after it has detached. */
void thread_discovery_java_thread_ended(void) {
    pid_t tid = (pid_t)syscall(SYS_gettid);
    threads_lock();
    struct thread_discovery *discovery = accepting();
    struct thread *thread = discovery ? threads_find(tid) : NULL;
    if (thread) {
        thread->ticks_at_end = now_ticks(0);
        thread->cpu_at_end = sched_getcpu();
        read_own_clocks(&thread->ended);
        if (thread->has_timer)
            submit_overdue_at_end(discovery, thread);
        thread->java_thread = 0;
    }
    struct skipped_thread *skipped =
        discovery ? skipped_threads_find(&discovery->admission.skipped, tid) : NULL;
    if (skipped)
        admission_forget_java(&discovery->admission, skipped);
    threads_unlock();
}

/* With the lock. `is_new` says that the thread began during the recording, so that its CPU time so
 * far belongs there. Returns NULL if the table is full. */
static struct thread *add_named(struct thread_discovery *discovery, pid_t tid,
                                const char name[OS_NAME_SIZE], bool is_new) {
    struct thread *thread =
        admission_add(&discovery->admission, tid, is_new, &(struct skipped_thread *){NULL});
    if (thread) {
        threads_set_os_name(thread, name);
        int64_t missed = is_new ? now_cpu(tid) : 0;
        admission_select(&discovery->admission, thread,
                         options_select_thread(discovery->options, name));
        if (thread->has_timer)
            admission_submit_unseen(&discovery->admission, thread, missed);
    }
    return thread;
}

static bool add_other_thread(struct thread_discovery *discovery, pid_t tid, bool is_new) {
    char name[OS_NAME_SIZE] = "";
    proc_task_read_name(tid, name);
    threads_lock();
    bool is_added =
        discovery->is_accepting && !threads_find(tid) && add_named(discovery, tid, name, is_new);
    threads_unlock();
    return is_added;
}

bool thread_discovery_add_agent_thread(int *allowed) {
    pid_t tid = (pid_t)syscall(SYS_gettid);
    threads_lock();
    struct thread_discovery *discovery = accepting();
    struct thread *thread = discovery ? threads_find(tid) : NULL;
    if (discovery && !thread) {
        char name[OS_NAME_SIZE] = "";
        prctl(PR_GET_NAME, name);
        thread = add_named(discovery, tid, name, false);
    }
    if (thread) {
        thread->is_agent = true;
        agent_thread_allow_signal(timers_signal(discovery->timers), allowed);
    }
    threads_unlock();
    return discovery != NULL;
}

static bool is_skipped(const struct thread_discovery *discovery, pid_t tid) {
    threads_lock();
    bool is_found = skipped_threads_find(&discovery->admission.skipped, tid) != NULL;
    threads_unlock();
    return is_found;
}

static bool add_listed_threads(struct thread_discovery *discovery, bool are_new) {
    bool found = false;
    proc_task_rewind();
    for (pid_t tid; (tid = proc_task_next()) != 0;)
        if (!threads_find(tid) && !is_skipped(discovery, tid))
            found |= add_other_thread(discovery, tid, are_new);
    return found;
}

/* Finds the threads that have ended and had no JavaThread, or have sent ThreadEnd. */
static void retire_ended_threads(struct thread_discovery *discovery) {
    for (uint32_t i = 0; i < threads_limit(); i++) {
        struct thread *thread = threads_at(i);
        if (thread->phase != PHASE_LIVE || thread->java_thread || now_cpu(thread->tid) >= 0)
            continue;
        threads_lock();
        if (thread->phase == PHASE_LIVE && now_cpu(thread->tid) < 0)
            admission_retire(&discovery->admission, thread);
        threads_unlock();
    }
}

bool thread_discovery_scan(struct thread_discovery *discovery) {
    retire_ended_threads(discovery);
    threads_lock();
    long known = threads_live_count() + (long)discovery->admission.skipped.count;
    threads_unlock();
    return proc_task_count() > known && add_listed_threads(discovery, true);
}

/* A signal is also overdue during one long system call, but then it arrives when the call returns.
 * So before the last call, only the time of threads that block the signal is taken. */
void thread_discovery_record_unsampled(struct thread_discovery *discovery, bool is_last,
                                       const struct blocked *blocked) {
    const struct timing *timing = &discovery->capture->timing;
    int64_t slack = OVERDUE_TICKS * timing->tick + 2 * timing->period;
    for (uint32_t i = 0; i < threads_limit(); i++) {
        struct thread *thread = threads_at(i);
        int64_t cpu = is_last ? -1 : blocked_recent_cpu(blocked, i);
        if (thread->phase != PHASE_LIVE || (cpu >= 0 && cpu - thread->meter.accounted <= slack))
            continue;
        threads_lock();
        cpu = now_cpu(thread->tid);
        if (thread->phase == PHASE_LIVE && cpu < 0)
            admission_retire(&discovery->admission,
                             thread); /* ThreadEnd can come before the thread is added. */
        else if (thread->has_timer && cpu - thread->meter.accounted > slack &&
                 (is_last ||
                  !proc_task_takes_signal(thread->tid, timers_signal(discovery->timers))))
            admission_submit_unseen(&discovery->admission, thread,
                                    cpu_meter_take_unsampled(&thread->meter, cpu, slack));
        threads_unlock();
    }
}

bool thread_discovery_name(const struct thread *thread, char name[THREAD_NAME_SIZE],
                           int64_t *number) {
    threads_lock();
    const char *java_name = thread->java_name;
    *number = thread->number;
    if (java_name)
        snprintf(name, THREAD_NAME_SIZE, "%s", java_name);
    else
        threads_get_os_name(thread, name);
    threads_unlock();
    return java_name != NULL;
}

/* Reads a Java thread's name again. The caller holds the lock, which is dropped for the call into
 * the JVM. A recording can end meanwhile, and another begin. So this returns the entry anew, or
 * NULL if the index no longer belongs to that thread. */
static struct thread *read_name(JNIEnv *jni, uint32_t index) {
    jobject object = threads_at(index)->object;
    if (!jni || !object)
        return threads_at(index);
    threads_unlock();
    char *name = read_java_name(jni, object);
    threads_lock();
    bool is_same = current && index < threads_limit() && threads_at(index)->object == object;
    if (is_same && name) {
        char *old = threads_at(index)->java_name;
        threads_at(index)->java_name = name;
        name = old;
    }
    free(name);
    return is_same ? threads_at(index) : NULL;
}

void thread_discovery_read_names(JNIEnv *jni) {
    threads_lock();
    for (uint32_t i = 0; current && i < threads_limit(); i++)
        if (threads_at(i)->wants_name && atomic_exchange(&threads_at(i)->wants_name, false))
            read_name(jni, i);
    threads_unlock();
}

void thread_discovery_apply_filter(JNIEnv *jni) {
    threads_lock();
    for (uint32_t i = 0; accepting() && i < threads_limit(); i++) {
        struct thread *thread = threads_at(i)->phase == PHASE_LIVE ? read_name(jni, i) : NULL;
        struct thread_discovery *discovery = accepting();
        if (!thread || !discovery || thread->phase != PHASE_LIVE)
            continue;
        char os_name[OS_NAME_SIZE] = "";
        if (!thread->java_name)
            proc_task_read_name(thread->tid, os_name);
        const char *name = thread->java_name ? thread->java_name : os_name;
        admission_select(&discovery->admission, thread,
                         options_select_thread(discovery->options, name));
    }
    threads_unlock();
}

struct thread *thread_discovery_release(struct thread *thread) {
    threads_lock();
    jobject object = atomic_exchange(&thread->object, NULL);
    released.failed = false;
    if (object)
        buffer_append(&released, (const void *)&object, sizeof(jobject));
    free(thread->java_name);
    thread->java_name = NULL;
    struct thread *next = threads_move(thread, LIST_FREE);
    threads_unlock();
    return next;
}

void thread_discovery_free_released(JNIEnv *jni) {
    threads_lock();
    struct buffer taken = released;
    released = (struct buffer){0};
    threads_unlock();
    for (size_t i = 0; i < taken.size / sizeof(jobject); i++)
        (*jni)->DeleteGlobalRef(jni, ((const jobject *)taken.data)[i]);
    buffer_free(&taken);
}

/* A thread that thread_discovery_add_unannounced added, and that JVMTI has not listed since, has
 * ended without a ThreadEnd event. Its JavaThread is gone. */
static void forget_unannounced(void) {
    threads_lock();
    for (uint32_t i = 0; accepting() && i < threads_limit(); i++)
        if (!threads_at(i)->object)
            threads_at(i)->java_thread = 0;
    threads_unlock();
}

void thread_discovery_add_java_threads(JNIEnv *jni) {
    jint count = 0;
    jthread *objects = NULL;
    (*jvm.ti)->GetAllThreads(jvm.ti, &count, &objects);
    jvm_allow_references(jni, count);
    fault_guard_install();
    for (jint i = 0; i < count; i++) {
        uintptr_t java_thread = java_thread_of(jni, objects[i]);
        pid_t tid = java_thread ? java_thread_tid(java_thread) : 0;
        /* If the thread has ended meanwhile, the tid came from freed memory. */
        if (tid > 0 && java_thread_of(jni, objects[i]) == java_thread)
            add_java_thread(jni, objects[i], java_thread, tid, false);
        (*jni)->DeleteLocalRef(jni, objects[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)objects);
    forget_unannounced();
}

/* Leaves out threads without Java frames, such as the JIT compiler's, which HotSpot also lists. */
static void add_unannounced(struct thread_discovery *discovery, uintptr_t java_thread) {
    pid_t tid = java_thread_tid(java_thread);
    if (tid <= 0 || now_cpu(tid) < 0 ||
        (java_thread_state(java_thread) != THREAD_IN_JAVA &&
         !java_thread_anchor(java_thread + vm.thread_anchor).sp))
        return;
    add_other_thread(discovery, tid, false);
    threads_lock();
    struct thread *thread = threads_find(tid);
    if (thread && !thread->object)
        thread->java_thread = java_thread;
    threads_unlock();
}

void thread_discovery_add_unannounced(struct thread_discovery *discovery) {
    enum { TRIES = 10 };
    struct buffer list = {0};
    fault_guard_install();
    for (int left = TRIES; left > 0 && thread_list_is_known() && !thread_list_copy(&list);)
        left--;
    for (size_t i = 0; i < list.size / sizeof(uintptr_t); i++)
        add_unannounced(discovery, ((const uintptr_t *)list.data)[i]);
    buffer_free(&list);
}

void thread_discovery_add_other_threads(struct thread_discovery *discovery) {
    add_listed_threads(discovery, false);
}

void thread_discovery_init(struct thread_discovery *discovery, const struct options *options,
                           struct capture *capture, struct timers *timers) {
    *discovery = (struct thread_discovery){.options = options,
                                           .capture = capture,
                                           .timers = timers,
                                           .admission = {options, capture, timers, &released}};
}

void thread_discovery_start(struct thread_discovery *discovery) {
    threads_lock();
    discovery->start_time = now();
    discovery->is_accepting = true;
    current = discovery;
    threads_unlock();
}

void thread_discovery_stop(struct thread_discovery *discovery) {
    threads_lock();
    discovery->is_accepting = false;
    for (uint32_t i = 0; i < threads_limit(); i++)
        if (threads_at(i)->phase == PHASE_LIVE)
            admission_retire(&discovery->admission, threads_at(i));
    admission_close(&discovery->admission);
    threads_unlock();
}

void thread_discovery_close(void) {
    threads_lock();
    current = NULL;
    threads_unlock();
}
