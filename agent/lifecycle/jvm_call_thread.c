#include "agent/lifecycle/jvm_call_thread.h"

#include "agent/base/agent_thread.h"
#include "agent/base/condition.h"
#include "agent/base/log.h"
#include "agent/counters/gauges.h"
#include "agent/counters/java_clients.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/method_ids.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/lifecycle/jvmti_events.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/sources/jvm_switch.h"
#include "agent/sources/source.h"
#include <sys/syscall.h>
#include <unistd.h>

#define THREAD_NAME "sampler-jvmcall"

/* On a full heap, each attempt to attach costs a collection, so attempts back off. */
#define FIRST_BACKOFF SECOND
#define MAX_BACKOFF MINUTE

/* These tasks are requested only once, so they are postponed while the thread cannot attach. */
enum {
    ONE_TIME_TASKS = JVM_CALL_SWITCH | JVM_CALL_EVENTS | JVM_CALL_STUBS | JVM_CALL_CLASSES |
                     JVM_CALL_THREADS | JVM_CALL_CLIENTS
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition changed;

static struct {
    bool is_recording, has_thread;
    bool is_beginning; /* jvm_call_thread_begin is still waiting, and will report a failure. */
    unsigned requested, running;
    int64_t busy_since;
    struct stall_detector progress;
    struct error failure; /* Of the last attempt to attach; or empty. */
} state;

/* Waits for tasks and returns them, or 0 if the thread is to end. */
static unsigned take_tasks(bool *is_recording) {
    pthread_mutex_lock(&lock);
    state.running = 0;
    state.busy_since = now();
    state.progress.tid = (pid_t)syscall(SYS_gettid);
    condition_broadcast(&changed);
    while (!state.requested && state.is_recording)
        condition_wait(&changed, &lock);
    unsigned tasks = state.running = state.requested;
    state.requested = 0;
    state.has_thread = tasks != 0;
    *is_recording = state.is_recording;
    pthread_mutex_unlock(&lock);
    return tasks;
}

static JNIEnv *attach(void) {
    struct error failure = {0};
    JNIEnv *jni = jvm_connection_attach(THREAD_NAME, &failure);
    pthread_mutex_lock(&lock);
    state.failure = failure;
    if (!jni && state.is_recording && !state.is_beginning)
        LOG_WARNING_ONCE(
            "the JVM would not take the agent's thread, as when its heap is full; until "
            "it does, threads have the kernel's names, and only time is sampled");
    pthread_mutex_unlock(&lock);
    return jni;
}

static void run_tasks(JNIEnv *jni, unsigned tasks, bool is_recording) {
    if (jni && tasks & JVM_CALL_SWITCH)
        jvm_switch_apply(jni);
    if (jni && tasks & JVM_CALL_EVENTS)
        jvmti_events_enable(is_recording);
    if (jni && tasks & JVM_CALL_STUBS)
        (*jvm.ti)->GenerateEvents(jvm.ti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    if (jni && tasks & JVM_CALL_CLASSES)
        method_ids_make_all(jni);
    if (jni && tasks & JVM_CALL_THREADS)
        thread_discovery_add_java_threads(jni);
    if (jni && tasks & JVM_CALL_NAMES)
        thread_discovery_read_names(jni);
    if (tasks & JVM_CALL_FILTER)
        thread_discovery_apply_filter(jni);
    if (jni && tasks & JVM_CALL_CLIENTS)
        java_clients_find(jni);
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (tasks & JVM_CALL_FIRST_SOURCE << id)
            sources[id]->collect(jni);
    if (jni && tasks & JVM_CALL_FREE)
        thread_discovery_free_released(jni);
}

static void *serve(void *unused) {
    (void)unused;
    JNIEnv *jni = NULL;
    int allowed = 0;
    int64_t next_try = 0, backoff = FIRST_BACKOFF;
    unsigned postponed = 0;
    bool is_recording;
    for (unsigned tasks; (tasks = take_tasks(&is_recording)) != 0;) {
        if (!jni && (is_recording ? tasks & JVM_CALL_EVENTS || now() >= next_try
                                  : tasks & JVM_CALL_SWITCH)) {
            jni = attach();
            next_try = now() + backoff;
            backoff = min_i64(2 * backoff, MAX_BACKOFF);
        }
        tasks |= is_recording ? postponed : 0;
        postponed = jni ? 0 : tasks & ONE_TIME_TASKS;
        thread_discovery_add_agent_thread(&allowed);
        run_tasks(jni, tasks, is_recording);
        if (!is_recording)
            gauges_stop();
        /* At exit, the JVM waits up to 300 ms for attached threads that are in native code. */
        if (!is_recording && jni) {
            (*jvm.vm)->DetachCurrentThread(jvm.vm);
            jni = NULL;
        }
        agent_thread_count_time();
    }
    return NULL;
}

static bool is_busy(void) { return state.has_thread && (state.requested || state.running); }

/* add_tasks and await are called with the lock held. */
static void add_tasks(unsigned tasks) {
    if (!is_busy())
        state.busy_since = now();
    state.requested |= state.has_thread ? tasks : 0;
    condition_broadcast(&changed);
}

static bool await(struct wait_limit limit, int64_t timeout) {
    while (is_busy() && now() - state.busy_since < timeout &&
           !wait_limit_is_reached(limit, stall_duration(&state.progress)))
        condition_wait_until(
            &changed, &lock,
            now() + min_i64(STALL_POLL_INTERVAL, timeout - (now() - state.busy_since)));
    return !is_busy();
}

bool jvm_call_thread_begin(unsigned tasks, struct error *err) {
    pthread_mutex_lock(&lock);
    state.is_recording = state.is_beginning = true;
    state.failure.text[0] = '\0';
    state.has_thread = state.has_thread || agent_thread_start(NULL, TABLE_SHARED, THREAD_NAME,
                                                              serve, NULL, &state.failure);
    add_tasks(JVM_CALL_EVENTS | tasks);
    await((struct wait_limit){STALL_THRESHOLD, -1}, INT64_MAX);
    *err = state.failure;
    state.is_beginning = false;
    pthread_mutex_unlock(&lock);
    return !err->text[0];
}

void jvm_call_thread_ask(unsigned tasks, int64_t timeout) {
    pthread_mutex_lock(&lock);
    add_tasks(tasks);
    await((struct wait_limit){STALL_THRESHOLD, -1}, timeout);
    pthread_mutex_unlock(&lock);
}

bool jvm_call_thread_await(struct wait_limit limit) {
    pthread_mutex_lock(&lock);
    bool is_done = await(limit, INT64_MAX);
    pthread_mutex_unlock(&lock);
    return is_done;
}

bool jvm_call_thread_is_stalled(void) {
    pthread_mutex_lock(&lock);
    bool is_stalled = is_busy() && stall_duration(&state.progress) > 0;
    pthread_mutex_unlock(&lock);
    return is_stalled;
}

void jvm_call_thread_end(unsigned tasks) {
    pthread_mutex_lock(&lock);
    state.is_recording = false;
    add_tasks(0);
    state.requested = state.has_thread ? tasks | JVM_CALL_EVENTS | JVM_CALL_FREE : 0;
    pthread_mutex_unlock(&lock);
}
