#include "agent/envoy.h"

#include "agent/api/clients.h"
#include "agent/background.h"
#include "agent/calls/classes.h"
#include "agent/clock/census.h"
#include "agent/clock/timers.h"
#include "agent/counters/counters.h"
#include "agent/counters/gauges.h"
#include "agent/events.h"
#include "agent/hotspot/jvm.h"
#include "agent/probes/live.h"
#include "agent/probes/probes.h"
#include <errno.h>

enum { TASK_END = ENVOY_FREE * 2 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static struct {
    pthread_t thread;
    bool has_thread;
    unsigned asked, in_hand;
    int64_t busy_since;
} envoy;

static unsigned take_tasks(void) {
    pthread_mutex_lock(&lock);
    envoy.in_hand = 0;
    envoy.busy_since = now();
    pthread_cond_broadcast(&changed);
    while (!envoy.asked)
        pthread_cond_wait(&changed, &lock);
    unsigned tasks = envoy.in_hand = envoy.asked;
    envoy.asked = 0;
    pthread_mutex_unlock(&lock);
    return tasks;
}

static void carry_out(JNIEnv *jni, unsigned tasks) {
    if (jni && tasks & ENVOY_STUBS)
        (*jvm.ti)->GenerateEvents(jvm.ti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    if (jni && tasks & ENVOY_CLASSES)
        jvm_prepare_loaded_classes(jni);
    if (tasks & ENVOY_NAMES)
        census_read_names(jni);
    if (tasks & ENVOY_FILTER)
        census_apply_filter(jni);
    if (jni && tasks & ENVOY_CLIENTS)
        clients_find(jni);
    if (tasks & ENVOY_COUNTERS)
        counters_read(jni);
    if (jni && tasks & ENVOY_UNLOADED)
        classes_sweep(jni);
    if (jni && tasks & ENVOY_LIVE)
        live_sweep(jni);
    if (jni && tasks & ENVOY_RESTORE)
        probes_end(jni);
    if (tasks & TASK_END) {
        events_enable(false);
        gauges_stop();
    }
    if (tasks & ENVOY_FREE)
        census_free_released(jni);
}

static void *serve(void *unused) {
    (void)unused;
    census_mark_agent_thread();
    JNIEnv *jni = jvm_attach("sampler-envoy");
    int allowed = 0;
    int64_t cpu = 0;
    for (unsigned tasks = 0; !(tasks & TASK_END);) {
        tasks = take_tasks();
        background_allow_signal(timers_signal(), &allowed);
        if (!jni && tasks & ENVOY_RESTORE) /* Only an attached thread can turn the events off. */
            jni = jvm_attach("sampler-envoy");
        carry_out(jni, tasks);
        background_count_time(&cpu);
    }
    /* At exit, the JVM waits up to 300 ms for attached threads that are in native code. */
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return NULL;
}

bool envoy_start(struct error *err) {
    envoy.asked = envoy.in_hand = 0;
    return envoy.has_thread = background_start(&envoy.thread, "sampler-envoy", serve, NULL, err);
}

void envoy_ask(unsigned tasks, int64_t patience) {
    pthread_mutex_lock(&lock);
    if (!envoy.asked && !envoy.in_hand)
        envoy.busy_since = now();
    envoy.asked |= tasks;
    pthread_cond_broadcast(&changed);
    struct timespec deadline = now_deadline(later(envoy.busy_since + patience - now(), 0));
    while (envoy.has_thread && patience && (envoy.asked || envoy.in_hand) &&
           pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT) {
    }
    pthread_mutex_unlock(&lock);
}

void envoy_stop(void) {
    if (!envoy.has_thread)
        return;
    envoy_ask(ENVOY_FREE | TASK_END, 0);
    pthread_join(envoy.thread, NULL);
    envoy.has_thread = false;
}
