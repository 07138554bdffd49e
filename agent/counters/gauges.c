#include "agent/counters/gauges.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/log.h"
#include "agent/counters/java_clients.h"
#include "agent/hotspot/jvm.h"
#include "agent/sampling/thread_discovery.h"
#include <stdlib.h>

#define TIMEOUT (50 * MILLISECOND)
#define HANG (500 * MILLISECOND)

/* Each gauge that hangs keeps a thread. */
enum { MOST_THREADS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static struct {
    struct gauge_source sources[METRIC_LIMIT];
    int64_t read_since[METRIC_LIMIT]; /* 0 unless it is being read. */
    atomic_uint warned_in[METRIC_LIMIT];
    uintptr_t worker; /* The number of the thread that is in charge, or 0. */
    uintptr_t last_worker;
    unsigned threads;
    bool is_asked, is_busy;
    const struct metric *current; /* What that thread is reading. */
} gauges;

bool gauges_open(struct metric *gauge, struct gauge_source source) {
    pthread_mutex_lock(&lock);
    struct gauge_source *known = &gauges.sources[gauge->index];
    bool is_free = !known->read && !known->data;
    if (is_free)
        *known = source;
    pthread_mutex_unlock(&lock);
    return is_free;
}

void gauges_close(struct metric *gauge) {
    pthread_mutex_lock(&lock);
    gauges.sources[gauge->index] = (struct gauge_source){0};
    while (gauges.read_since[gauge->index])
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void warn_of(const struct metric *gauge, const char *fault) {
    if (atomic_exchange(&gauges.warned_in[gauge->index], log_recording) != log_recording)
        log_warning_later("the gauge %s %s, and has no new value until that ends", gauge->spec.name,
                          fault);
}

static void read_gauge(JNIEnv *jni, struct metric *gauge, struct gauge_source source) {
    int64_t value;
    bool is_read = true;
    fault_guard_install();
    if (source.read)
        metrics_set(gauge, source.read(source.data), NULL);
    else if (source.data &&
             (is_read = safe_fetch_bytes(&value, (uintptr_t)source.data, sizeof value)))
        metrics_set(gauge, (int64_t)safe_fetch((uintptr_t)source.data), NULL); /* In one piece. */
    else if (!source.data && jni)
        is_read = java_clients_read_gauge(jni, gauge);
    if (!is_read)
        warn_of(gauge, source.data ? "has an address that cannot be read" : "throws");
}

/* With the lock, which it lets go of for each gauge. */
static void read_all(JNIEnv *jni, uintptr_t self) {
    for (unsigned i = 0; i < metrics_total() && gauges.worker == self; i++) {
        struct metric *gauge = metrics_at(i);
        if (gauge->spec.kind != METRIC_GAUGE || gauges.read_since[i])
            continue;
        struct gauge_source source = gauges.sources[i];
        gauges.read_since[i] = now();
        gauges.current = gauge;
        pthread_mutex_unlock(&lock);
        read_gauge(jni, gauge, source);
        pthread_mutex_lock(&lock);
        gauges.read_since[i] = 0;
        pthread_cond_broadcast(&changed);
    }
}

static void *serve(void *number) {
    uintptr_t self = (uintptr_t)number;
    int allowed = 0;
    thread_discovery_add_agent_thread(&allowed);
    JNIEnv *jni = jvm_attach("sampler-gauges");
    bool stays = thread_discovery_add_agent_thread(&allowed);
    pthread_mutex_lock(&lock);
    while (gauges.worker == self && (stays || gauges.is_asked)) {
        if (!gauges.is_asked) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        gauges.is_asked = false;
        gauges.is_busy = true;
        read_all(jni, self);
        if (gauges.worker == self) {
            gauges.is_busy = false;
            gauges.current = NULL;
        }
        pthread_cond_broadcast(&changed);
    }
    if (gauges.worker == self)
        gauges.worker = 0;
    pthread_mutex_unlock(&lock);
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    pthread_mutex_lock(&lock);
    gauges.threads--;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void dismiss(void) {
    gauges.worker = 0;
    gauges.is_busy = false;
    gauges.current = NULL;
    pthread_cond_broadcast(&changed);
}

static bool has_any(void) {
    for (unsigned i = 0; i < metrics_total(); i++)
        if (metrics_at(i)->spec.kind == METRIC_GAUGE)
            return true;
    return false;
}

static void hire(void) {
    struct error err;
    if (gauges.threads == MOST_THREADS) {
        LOG_WARNING_ONCE("%d gauges hang, so no others are read until one returns", MOST_THREADS);
    } else if (agent_thread_start(NULL, TABLE_SHARED, "sampler-gauges", serve,
                                  (void *)++gauges.last_worker, &err)) {
        gauges.worker = gauges.last_worker;
        gauges.threads++;
    }
}

void gauges_read(void) {
    if (!has_any())
        return;
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < metrics_total(); i++)
        if (gauges.read_since[i] && now() - gauges.read_since[i] > HANG)
            warn_of(metrics_at(i), "hangs");
    if (gauges.current && now() - gauges.read_since[gauges.current->index] > TIMEOUT)
        dismiss();
    if (!gauges.worker)
        hire();
    bool is_behind = gauges.is_busy;
    gauges.is_asked = true;
    pthread_cond_broadcast(&changed);
    while (gauges.worker && !is_behind && (gauges.is_asked || gauges.is_busy) &&
           now_wait(&changed, &lock, deadline)) {
    }
    pthread_mutex_unlock(&lock);
}

void gauges_stop(void) {
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&lock);
    dismiss();
    while (gauges.threads && now_wait(&changed, &lock, deadline)) {
    }
    pthread_mutex_unlock(&lock);
}
