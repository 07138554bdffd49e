#include "agent/counters/counters.h"

#include "agent/counters/gauges.h"
#include "agent/counters/java_metrics.h"
#include "agent/counters/native_counters.h"
#include "agent/counters/publish.h"
#include <pthread.h>

void counters_read(JNIEnv *jni) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    native_counters_read();
    if (jni)
        java_metrics_read(jni);
    gauges_read();
    publish_all();
    pthread_mutex_unlock(&lock);
}

void counters_list(void (*take)(void *context, const struct perf_entry *entry), void *context) {
    struct perf_entry entry;
    for (unsigned i = 0; i < metrics_total(); i++) {
        char text[METRIC_TEXT_SIZE];
        if (metrics_get(metrics_at(i), &entry, text))
            take(context, &entry);
    }
    struct buffer copy = {0};
    publish_copy(&copy);
    for (struct perfdata data = perfdata_open(copy.data, copy.size); perfdata_next(&data, &entry);)
        if (perfdata_is_jvms(entry.name))
            take(context, &entry);
    buffer_free(&copy);
}

void counters_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                         void *context) {
    java_metrics_list_parts(jni, counter, take, context);
    native_counters_list_parts(counter, take, context);
}
