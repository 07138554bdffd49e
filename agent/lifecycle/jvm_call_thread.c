#include "agent/lifecycle/jvm_call_thread.h"

#include "agent/base/agent_thread.h"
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

/* On a full heap, each try at attaching costs a collection. */
#define FIRST_BACKOFF SECOND
#define LONGEST_BACKOFF MINUTE

/* These are asked for once, and so are kept for as long as the thread cannot attach. */
enum {
    LASTING_TASKS = JVM_CALL_SWITCH | JVM_CALL_EVENTS | JVM_CALL_STUBS | JVM_CALL_CLASSES |
                    JVM_CALL_THREADS | JVM_CALL_CLIENTS
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static struct {
    bool is_recording, has_thread;
    bool is_beginning; /* jvm_call_thread_begin is still waiting, and will tell of a failure. */
    unsigned asked, in_hand;
    int64_t busy_since;
    struct stall_detector progress;
    struct error failure; /* Of the last try at attaching; or empty. */
} envoy;

/* Returns 0 if the thread is to end. */
static unsigned take_tasks(bool *is_recording) {
    pthread_mutex_lock(&lock);
    envoy.in_hand = 0;
    envoy.busy_since = now();
    envoy.progress.tid = (pid_t)syscall(SYS_gettid);
    pthread_cond_broadcast(&changed);
    while (!envoy.asked && envoy.is_recording)
        pthread_cond_wait(&changed, &lock);
    unsigned tasks = envoy.in_hand = envoy.asked;
    envoy.asked = 0;
    envoy.has_thread = tasks != 0;
    *is_recording = envoy.is_recording;
    pthread_mutex_unlock(&lock);
    return tasks;
}

static JNIEnv *attach(void) {
    struct error failure = {0};
    JNIEnv *jni = jvm_connection_attach(THREAD_NAME, &failure);
    pthread_mutex_lock(&lock);
    envoy.failure = failure;
    if (!jni && envoy.is_recording && !envoy.is_beginning)
        LOG_WARNING_ONCE(
            "the JVM would not take the agent's thread, as when its heap is full; until "
            "it does, threads have the kernel's names, and only time is sampled");
    pthread_mutex_unlock(&lock);
    return jni;
}

static void carry_out(JNIEnv *jni, unsigned tasks, bool is_recording) {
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
    int64_t cpu = 0, next_try = 0, backoff = FIRST_BACKOFF;
    unsigned undone = 0;
    bool is_recording;
    for (unsigned tasks; (tasks = take_tasks(&is_recording)) != 0;) {
        if (!jni && (is_recording ? tasks & JVM_CALL_EVENTS || now() >= next_try
                                  : tasks & JVM_CALL_SWITCH)) {
            jni = attach();
            next_try = now() + backoff;
            backoff = min_i64(2 * backoff, LONGEST_BACKOFF);
        }
        tasks |= is_recording ? undone : 0;
        undone = jni ? 0 : tasks & LASTING_TASKS;
        thread_discovery_add_agent_thread(&allowed);
        carry_out(jni, tasks, is_recording);
        if (!is_recording)
            gauges_stop();
        /* At exit, the JVM waits up to 300 ms for attached threads that are in native code. */
        if (!is_recording && jni) {
            (*jvm.vm)->DetachCurrentThread(jvm.vm);
            jni = NULL;
        }
        agent_thread_count_time(&cpu);
    }
    return NULL;
}

static bool is_busy(void) { return envoy.has_thread && (envoy.asked || envoy.in_hand); }

/* These two with the lock. */
static void add_tasks(unsigned tasks) {
    if (!is_busy())
        envoy.busy_since = now();
    envoy.asked |= envoy.has_thread ? tasks : 0;
    pthread_cond_broadcast(&changed);
}

static bool await(struct wait_limit patience, int64_t longest) {
    while (is_busy() && now() - envoy.busy_since < longest &&
           !wait_limit_is_reached(patience, stall_duration(&envoy.progress)))
        now_wait(&changed, &lock,
                 now() + min_i64(STALL_POLL_INTERVAL, longest - (now() - envoy.busy_since)));
    return !is_busy();
}

bool jvm_call_thread_begin(unsigned tasks, struct error *err) {
    pthread_mutex_lock(&lock);
    envoy.is_recording = envoy.is_beginning = true;
    envoy.failure.text[0] = '\0';
    envoy.has_thread = envoy.has_thread || agent_thread_start(NULL, TABLE_SHARED, THREAD_NAME,
                                                              serve, NULL, &envoy.failure);
    add_tasks(JVM_CALL_EVENTS | tasks);
    await((struct wait_limit){STALL_THRESHOLD, -1}, INT64_MAX);
    *err = envoy.failure;
    envoy.is_beginning = false;
    pthread_mutex_unlock(&lock);
    return !err->text[0];
}

void jvm_call_thread_ask(unsigned tasks, int64_t patience) {
    pthread_mutex_lock(&lock);
    add_tasks(tasks);
    await((struct wait_limit){STALL_THRESHOLD, -1}, patience);
    pthread_mutex_unlock(&lock);
}

bool jvm_call_thread_await(struct wait_limit patience) {
    pthread_mutex_lock(&lock);
    bool is_done = await(patience, INT64_MAX);
    pthread_mutex_unlock(&lock);
    return is_done;
}

bool jvm_call_thread_is_stalled(void) {
    pthread_mutex_lock(&lock);
    bool is_stalled = is_busy() && stall_duration(&envoy.progress) > 0;
    pthread_mutex_unlock(&lock);
    return is_stalled;
}

void jvm_call_thread_end(unsigned tasks) {
    pthread_mutex_lock(&lock);
    envoy.is_recording = false;
    add_tasks(0);
    envoy.asked = envoy.has_thread ? tasks | JVM_CALL_EVENTS | JVM_CALL_FREE : 0;
    pthread_mutex_unlock(&lock);
}
