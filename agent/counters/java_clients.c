#include "agent/counters/java_clients.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/hotspot/heap.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include <pthread.h>
#include <stdlib.h>

enum { LOCAL_REFERENCES = 16 };

struct client {
    jweak type; /* NULL while the number is free. It must not keep the class loader alive. */
    struct method_handle read, read_by_thread;
    jobject buffers[CONTEXT_LEVELS];
    struct share {
        struct metric *metric;
        int64_t count; /* What a counter has had from here. */
    } * shares;        /* By the copy's own numbers. */
    atomic_uint share_count;
};

/* Its holder runs no Java code. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct client clients[CONTEXT_TABLES];

/* Looked up early, as that asks a class loader, which fails on a full heap. */
static _Atomic(jclass) string_type, out_of_memory_type;

/* A read that found the heap full has cost the application full collections. The next one waits
 * until someone else has had the heap collected, or for a minute. */
static struct {
    _Atomic int64_t until;
    _Atomic uint32_t collections;
} full_heap;

static _Atomic(java_client_binder *) binder;
static _Atomic int64_t slow_threshold;

void java_clients_set_binder(java_client_binder *bind_api) { binder = bind_api; }

bool java_clients_bind(JNIEnv *jni, jclass type) {
    java_client_binder *bind_api = binder;
    return bind_api(jni, type);
}

void java_clients_open_table(unsigned table) {
    unsigned count = context_table_count;
    while (count <= table &&
           !atomic_compare_exchange_weak(&context_table_count, &count, table + 1)) {
    }
}

/* Java reads it from behind the first level's slots. */
static void tell_slow(unsigned client) {
    struct context_slot *slots = context_tables[client].levels[0];
    if (slots)
        slots[1U << context_level_bits(0)].owner = slow_threshold;
}

void java_clients_set_slow(int64_t nanos) {
    slow_threshold = nanos;
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++)
        tell_slow(client);
}

/* The copy's own number for the metric, or -1. */
static int find_share(unsigned client, const struct metric *metric) {
    for (unsigned i = 0; i < clients[client].share_count; i++)
        if (clients[client].shares[i].metric == metric)
            return (int)i;
    return -1;
}

static int find_heir(unsigned leaving, const struct metric *metric) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++)
        if (client != leaving && find_share(client, metric) >= 0)
            return (int)client;
    return METRIC_NO_OWNER;
}

/* A copy whose class is gone leaves its memory to the next, since a handler may still read it. */
static void recycle(JNIEnv *jni, unsigned number) {
    struct client *client = &clients[number];
    (*jni)->DeleteWeakGlobalRef(jni, client->type);
    for (unsigned level = 0; level < CONTEXT_LEVELS; level++)
        context_tables[number].levels[level] = NULL;
    for (unsigned i = 0; i < client->share_count; i++)
        if (client->shares[i].metric)
            metrics_disown(client->shares[i].metric, (int)number,
                           find_heir(number, client->shares[i].metric));
    client->share_count = 0;
    client->type = NULL;
}

static bool find_type(JNIEnv *jni, _Atomic(jclass) *type, const char *name) {
    jclass found = *type ? NULL : (*jni)->FindClass(jni, name);
    if (found)
        *type = (*jni)->NewGlobalRef(jni, found);
    return *type != NULL;
}

int java_clients_add(JNIEnv *jni, jclass type) {
    if (!find_type(jni, &string_type, "java/lang/String") ||
        !find_type(jni, &out_of_memory_type, "java/lang/OutOfMemoryError"))
        return -1;
    struct method_handle read = java_call_find_static(jni, type, "read", "(I)Ljava/lang/Object;");
    struct method_handle read_by_thread =
        java_call_find_static(jni, type, "readByThread", "(I)[Ljava/lang/Object;");
    int found = -1;
    pthread_mutex_lock(&lock);
    for (unsigned i = CONTEXT_OF_C + 1; read_by_thread.bits && found < 0 && i < CONTEXT_TABLES;
         i++) {
        struct client *client = &clients[i];
        if (client->type && (*jni)->IsSameObject(jni, client->type, NULL))
            recycle(jni, i);
        if (client->type ||
            (!client->shares && !(client->shares = malloc(METRIC_LIMIT * sizeof *client->shares))))
            continue;
        client->read = read;
        client->read_by_thread = read_by_thread;
        client->type = (*jni)->NewWeakGlobalRef(jni, type);
        if (!client->type)
            break;
        context_tables[i].tags[TAG_OVERFLOW] = TAG_OVERFLOW;
        java_clients_open_table(i);
        found = (int)i;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void java_clients_add_level(JNIEnv *jni, int client, unsigned level, jobject buffer) {
    size_t size = sizeof(struct context_slot) * ((1U << context_level_bits(level)) + 1);
    if (level >= CONTEXT_LEVELS || (*jni)->GetDirectBufferCapacity(jni, buffer) < (jlong)size)
        return;
    jobject earlier = clients[client].buffers[level];
    clients[client].buffers[level] = (*jni)->NewGlobalRef(jni, buffer);
    if (clients[client].buffers[level])
        context_tables[client].levels[level] = (*jni)->GetDirectBufferAddress(jni, buffer);
    (*jni)->DeleteGlobalRef(jni, earlier);
    tell_slow((unsigned)client);
}

bool java_clients_add_metric(int client, unsigned number, const struct metric_spec *spec,
                             struct error *err) {
    if (number >= METRIC_LIMIT)
        return error_set(err, "%s: is over the limit of %d counters; use fewer names", spec->name,
                         METRIC_LIMIT);
    struct metric *metric = metrics_add(spec, client, err);
    pthread_mutex_lock(&lock);
    clients[client].shares[number] = (struct share){metric, 0};
    clients[client].share_count = number + 1;
    pthread_mutex_unlock(&lock);
    return metric != NULL;
}

void java_clients_find(JNIEnv *jni) {
    jint count = 0;
    jclass *types;
    jvm_list_classes(jni, &count, &types);
    for (jint i = 0; i < count; i++) {
        if (java_clients_bind(jni, types[i]))
            java_call_static(jni, types[i], "connect", "()V");
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, types[i]);
    }
    (*jvm.ti)->Deallocate(jvm.ti, (unsigned char *)types);
}

/* A local reference, which keeps the copy from being recycled; or NULL. */
static jclass hold(JNIEnv *jni, unsigned client) {
    pthread_mutex_lock(&lock);
    jclass type = clients[client].type ? (*jni)->NewLocalRef(jni, clients[client].type) : NULL;
    if (clients[client].type && !type)
        recycle(jni, client);
    pthread_mutex_unlock(&lock);
    return type;
}

static int64_t number_of(JNIEnv *jni, jobject boxed) {
    jclass type = (*jni)->GetObjectClass(jni, boxed);
    int64_t number = (*jni)->GetLongField(jni, boxed, (*jni)->GetFieldID(jni, type, "value", "J"));
    (*jni)->DeleteLocalRef(jni, type);
    return number;
}

/* Clears the pending exception, of a call that began after so many collections. Returns whether its
 * cause is a full heap. */
static bool note_failure(JNIEnv *jni, uint32_t collections) {
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    bool is_full =
        heap_collections() != collections && (*jni)->IsInstanceOf(jni, thrown, out_of_memory_type);
    (*jni)->DeleteLocalRef(jni, thrown);
    if (is_full) {
        full_heap.collections = heap_collections();
        full_heap.until = now() + MINUTE;
        LOG_WARNING_ONCE("the heap is full, so Java's counters and gauges keep their last values "
                         "until it has room");
    }
    return is_full;
}

/* Returns false if the application's code threw. */
static bool read_share(JNIEnv *jni, unsigned client, jclass type, unsigned number) {
    struct share *share = &clients[client].shares[number];
    uint32_t collections = heap_collections();
    if (collections == full_heap.collections && now() < full_heap.until)
        return true;
    jobject value = java_call_by_handle(jni, type, clients[client].read, (jint)number);
    if ((*jni)->ExceptionCheck(jni))
        return note_failure(jni, collections);
    if (!value)
        return true;
    if ((*jni)->IsInstanceOf(jni, value, string_type)) {
        char text[METRIC_TEXT_SIZE];
        jvm_string_text(jni, value, text, sizeof text);
        metrics_set(share->metric, 0, text);
    } else if (share->metric->spec.kind == METRIC_COUNTER) {
        metrics_count(share->metric, &share->count, number_of(jni, value));
    } else {
        metrics_set(share->metric, number_of(jni, value), NULL);
    }
    (*jni)->DeleteLocalRef(jni, value);
    return true;
}

void java_clients_read(JNIEnv *jni) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++) {
        jclass type = hold(jni, client);
        for (unsigned i = 0; type && i < clients[client].share_count; i++) {
            const struct metric *metric = clients[client].shares[i].metric;
            if (metric && metric->spec.kind != METRIC_GAUGE &&
                (metric->spec.kind == METRIC_COUNTER || metric->owner == (int)client))
                read_share(jni, client, type, i);
        }
        (*jni)->DeleteLocalRef(jni, type);
    }
}

bool java_clients_read_gauge(JNIEnv *jni, struct metric *gauge) {
    int client = gauge->owner;
    jclass type = client > CONTEXT_OF_C ? hold(jni, (unsigned)client) : NULL;
    int number = type ? find_share((unsigned)client, gauge) : -1;
    bool returned = number < 0 || read_share(jni, (unsigned)client, type, (unsigned)number);
    (*jni)->DeleteLocalRef(jni, type);
    return returned;
}

static void list_parts(JNIEnv *jni, jobjectArray parts, metric_part_taker *take, void *context) {
    for (jsize i = 0; i + 2 < (*jni)->GetArrayLength(jni, parts); i += 3) {
        if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK)
            return;
        char name[METRIC_TEXT_SIZE];
        jvm_string_text(jni, (*jni)->GetObjectArrayElement(jni, parts, i), name, sizeof name);
        take(context, name, number_of(jni, (*jni)->GetObjectArrayElement(jni, parts, i + 1)),
             number_of(jni, (*jni)->GetObjectArrayElement(jni, parts, i + 2)));
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

void java_clients_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                             void *context) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++) {
        jclass type = hold(jni, client);
        int number = type ? find_share(client, counter) : -1;
        jobject parts =
            number < 0 ? NULL
                       : java_call_by_handle(jni, type, clients[client].read_by_thread, number);
        if (!(*jni)->ExceptionCheck(jni) && parts)
            list_parts(jni, parts, take, context);
        (*jni)->ExceptionClear(jni);
        (*jni)->DeleteLocalRef(jni, parts);
        (*jni)->DeleteLocalRef(jni, type);
    }
}
