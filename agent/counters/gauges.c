#include "agent/counters/gauges.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/condition.h"
#include "agent/base/fault_guard.h"
#include "agent/base/log.h"
#include "agent/counters/java_metrics.h"
#include "agent/hotspot/jvm.h"
#include "agent/sampling/thread_discovery.h"
#include <stdlib.h>

/* How long a caller waits for the worker, and a worker may take for one gauge before it is
 * replaced. */
#define TIMEOUT (50 * MILLISECOND)
/* After this long in one read, the user is warned that the gauge hangs. */
#define HANG_THRESHOLD (500 * MILLISECOND)

/* Each gauge that hangs holds up one thread. */
enum { MAX_THREADS = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition changed;

/* Guarded by the lock. The arrays have the indexes of the metrics. */
static struct {
    struct gauge_source sources[METRIC_LIMIT];
    int64_t read_since[METRIC_LIMIT];    /* 0 unless the gauge is being read. */
    atomic_uint warned_in[METRIC_LIMIT]; /* The log_recording of the last warning. */
    uintptr_t worker;                    /* The serial number of the current worker, or 0. */
    uintptr_t last_worker;
    unsigned threads; /* The worker, and abandoned ones that have not ended yet. */
    bool is_requested, is_busy;
    const struct metric *current; /* The gauge that the worker is reading. */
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
        condition_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

static void warn_once(const struct metric *gauge, const char *fault) {
    if (atomic_exchange(&gauges.warned_in[gauge->index], log_recording) != log_recording)
        log_warning_deferred("the gauge %s %s, and has no new value until that ends",
                             gauge->spec.name, fault);
}

static void read_gauge(JNIEnv *jni, struct metric *gauge, struct gauge_source source) {
    int64_t value;
    bool is_read = true;
    fault_guard_install();
    if (source.read)
        metrics_set(gauge, source.read(source.data), NULL);
    else if (source.data && /* The first fetch only tests the address; the second is atomic. */
             (is_read = safe_fetch_bytes(&value, (uintptr_t)source.data, sizeof value)))
        metrics_set(gauge, (int64_t)safe_fetch((uintptr_t)source.data), NULL);
    else if (!source.data && jni)
        is_read = java_metrics_read_gauge(jni, gauge);
    if (!is_read)
        warn_once(gauge, source.data ? "has an address that cannot be read" : "throws");
}

/* With the lock, which is dropped while a gauge is read. Skips gauges that an abandoned worker is
 * still reading. */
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
        condition_broadcast(&changed);
    }
}

static void *run_worker(void *number) {
    uintptr_t self = (uintptr_t)number;
    int allowed = 0;
    /* Before attaching, so that the thread never counts as the application's; and again afterwards,
     * since attaching can take long enough for the recording to end. */
    thread_discovery_add_agent_thread(&allowed);
    JNIEnv *jni = jvm_attach("sampler-gauges");
    bool is_recording = thread_discovery_add_agent_thread(&allowed);
    pthread_mutex_lock(&lock);
    while (gauges.worker == self && (is_recording || gauges.is_requested)) {
        if (!gauges.is_requested) {
            condition_wait(&changed, &lock);
            continue;
        }
        gauges.is_requested = false;
        gauges.is_busy = true;
        read_all(jni, self);
        agent_thread_count_time();
        if (gauges.worker == self) {
            gauges.is_busy = false;
            gauges.current = NULL;
        }
        condition_broadcast(&changed);
    }
    if (gauges.worker == self)
        gauges.worker = 0;
    pthread_mutex_unlock(&lock);
    if (jni)
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    pthread_mutex_lock(&lock);
    gauges.threads--;
    condition_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return NULL;
}

/* With the lock. The worker ends once it has returned from the gauge that it is reading. */
static void abandon_worker(void) {
    gauges.worker = 0;
    gauges.is_busy = false;
    gauges.current = NULL;
    condition_broadcast(&changed);
}

static bool any_gauge_exists(void) {
    for (unsigned i = 0; i < metrics_total(); i++)
        if (metrics_at(i)->spec.kind == METRIC_GAUGE)
            return true;
    return false;
}

static void start_worker(void) {
    struct error err;
    if (gauges.threads == MAX_THREADS) {
        LOG_WARNING_ONCE("%d gauges hang, so no others are read until one returns", MAX_THREADS);
    } else if (agent_thread_start(NULL, TABLE_SHARED, "sampler-gauges", run_worker,
                                  (void *)++gauges.last_worker, &err)) {
        gauges.worker = gauges.last_worker;
        gauges.threads++;
    }
}

void gauges_read(void) {
    if (!any_gauge_exists())
        return;
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < metrics_total(); i++)
        if (gauges.read_since[i] && now() - gauges.read_since[i] > HANG_THRESHOLD)
            warn_once(metrics_at(i), "hangs");
    if (gauges.current && now() - gauges.read_since[gauges.current->index] > TIMEOUT)
        abandon_worker();
    if (!gauges.worker)
        start_worker();
    bool was_busy = gauges.is_busy;
    gauges.is_requested = true;
    condition_broadcast(&changed);
    while (gauges.worker && !was_busy && (gauges.is_requested || gauges.is_busy) &&
           condition_wait_until(&changed, &lock, deadline)) {
    }
    pthread_mutex_unlock(&lock);
}

void gauges_stop(void) {
    int64_t deadline = now() + TIMEOUT;
    pthread_mutex_lock(&lock);
    abandon_worker();
    while (gauges.threads && condition_wait_until(&changed, &lock, deadline)) {
    }
    pthread_mutex_unlock(&lock);
}
