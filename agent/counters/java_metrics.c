#include "agent/counters/java_metrics.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/counters/java_clients.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"

enum { LOCAL_REFERENCES = 16 };

/* Looked up in advance, since FindClass asks a class loader, which fails on a full heap. */
static _Atomic(jclass) string_type, out_of_memory_type;

/* A read that finds the heap full costs the application full collections. So after one, reading
 * pauses for a minute, or until something else has caused a collection. */
static struct {
    _Atomic int64_t until;
    _Atomic uint32_t collections;
} backoff;

static bool find_type(JNIEnv *jni, _Atomic(jclass) *type, const char *name) {
    jclass found = *type ? NULL : (*jni)->FindClass(jni, name);
    if (found)
        *type = (*jni)->NewGlobalRef(jni, found);
    return *type != NULL;
}

bool java_metrics_prepare(JNIEnv *jni) {
    return find_type(jni, &string_type, "java/lang/String") &&
           find_type(jni, &out_of_memory_type, "java/lang/OutOfMemoryError");
}

static int64_t unbox_long(JNIEnv *jni, jobject boxed) {
    jclass type = (*jni)->GetObjectClass(jni, boxed);
    int64_t number = (*jni)->GetLongField(jni, boxed, (*jni)->GetFieldID(jni, type, "value", "J"));
    (*jni)->DeleteLocalRef(jni, type);
    return number;
}

static void back_off(void) {
    backoff.collections = heap_collections();
    backoff.until = now() + MINUTE;
    LOG_WARNING_ONCE("the heap is full, so Java's counters and gauges keep their last values "
                     "until it has room");
}

/* A heap with room for only a few values throws nothing, but collects every few reads. */
static bool collects_too_often(bool has_collected) {
    enum { FEWEST_READS_APART = 64 };
    static _Thread_local unsigned reads_to_go;
    bool is_too_soon = has_collected && reads_to_go > 0;
    reads_to_go = has_collected ? FEWEST_READS_APART : reads_to_go - (reads_to_go > 0);
    return is_too_soon;
}

/* Clears the pending exception, and starts the back-off if a full heap caused it. `collections` is
 * heap_collections() from before the call that threw. Returns whether the heap was full. */
static bool handle_exception(JNIEnv *jni, uint32_t collections) {
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    bool is_full =
        heap_collections() != collections && (*jni)->IsInstanceOf(jni, thrown, out_of_memory_type);
    (*jni)->DeleteLocalRef(jni, thrown);
    if (is_full)
        back_off();
    return is_full;
}

/* Returns false if the application's code threw. */
static bool read_metric(JNIEnv *jni, unsigned client, jclass type, unsigned number) {
    struct client_metric *source = &java_clients_at(client)->metrics[number];
    uint32_t collections = heap_collections();
    if (collections == backoff.collections && now() < backoff.until)
        return true;
    jobject value = java_call_by_handle(jni, type, java_clients_at(client)->read, (jint)number);
    if ((*jni)->ExceptionCheck(jni))
        return handle_exception(jni, collections);
    /* A gauge runs the application's code, which can take long enough to meet any collection. */
    if (source->metric->spec.kind != METRIC_GAUGE &&
        collects_too_often(heap_collections() != collections))
        back_off();
    if (!value)
        return true;
    if ((*jni)->IsInstanceOf(jni, value, string_type)) {
        char text[METRIC_TEXT_SIZE];
        jvm_string_text(jni, value, text, sizeof text);
        metrics_set(source->metric, 0, text);
    } else if (source->metric->spec.kind == METRIC_COUNTER) {
        metrics_count(source->metric, &source->count, unbox_long(jni, value));
    } else {
        metrics_set(source->metric, unbox_long(jni, value), NULL);
    }
    (*jni)->DeleteLocalRef(jni, value);
    return true;
}

void java_metrics_read(JNIEnv *jni) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++) {
        jclass type = java_clients_hold(jni, client);
        for (unsigned i = 0; type && i < java_clients_at(client)->metric_count; i++) {
            const struct metric *metric = java_clients_at(client)->metrics[i].metric;
            if (metric && metric->spec.kind != METRIC_GAUGE &&
                (metric->spec.kind == METRIC_COUNTER || metric->owner == (int)client))
                read_metric(jni, client, type, i);
        }
        (*jni)->DeleteLocalRef(jni, type);
    }
}

bool java_metrics_read_gauge(JNIEnv *jni, struct metric *gauge) {
    int client = gauge->owner;
    jclass type = client > CONTEXT_OF_C ? java_clients_hold(jni, (unsigned)client) : NULL;
    int number = type ? java_clients_find_metric((unsigned)client, gauge) : -1;
    bool returned = number < 0 || read_metric(jni, (unsigned)client, type, (unsigned)number);
    (*jni)->DeleteLocalRef(jni, type);
    return returned;
}

/* `parts` has three elements for each thread: its name, its id and its count. */
static void list_parts(JNIEnv *jni, jobjectArray parts, metric_part_taker *take, void *context) {
    for (jsize i = 0; i + 2 < (*jni)->GetArrayLength(jni, parts); i += 3) {
        if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK)
            return;
        char name[METRIC_TEXT_SIZE];
        jvm_string_text(jni, (*jni)->GetObjectArrayElement(jni, parts, i), name, sizeof name);
        take(context, name, unbox_long(jni, (*jni)->GetObjectArrayElement(jni, parts, i + 1)),
             unbox_long(jni, (*jni)->GetObjectArrayElement(jni, parts, i + 2)));
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

void java_metrics_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                             void *context) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++) {
        jclass type = java_clients_hold(jni, client);
        int number = type ? java_clients_find_metric(client, counter) : -1;
        jobject parts =
            number < 0
                ? NULL
                : java_call_by_handle(jni, type, java_clients_at(client)->read_by_thread, number);
        if (!(*jni)->ExceptionCheck(jni) && parts)
            list_parts(jni, parts, take, context);
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, parts);
        (*jni)->DeleteLocalRef(jni, type);
    }
}
