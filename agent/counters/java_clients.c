#include "agent/counters/java_clients.h"

#include "agent/hotspot/java_call.h"
#include "agent/hotspot/jvm.h"
#include <pthread.h>
#include <stdlib.h>

/* Guards the adding and recycling of clients and of their metrics. Its holder runs no Java code. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct java_client clients[CONTEXT_TABLES];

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

/* The Java API reads the threshold from one more slot, after those of the first level. */
static void publish_slow_threshold(unsigned client) {
    struct context_slot *slots = context_tables[client].levels[0];
    if (!slots)
        return;
    /* Two threads can be here at once, and the one with the older value may store it last. */
    _Atomic int64_t *published = &slots[1U << context_level_bits(0)].owner;
    do
        *published = slow_threshold;
    while (*published != slow_threshold);
}

void java_clients_set_slow(int64_t nanos) {
    slow_threshold = nanos;
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++)
        publish_slow_threshold(client);
}

int java_clients_find_metric(unsigned client, const struct metric *metric) {
    for (unsigned i = 0; i < clients[client].metric_count; i++)
        if (clients[client].metrics[i].metric == metric)
            return (int)i;
    return -1;
}

/* Another client that has the metric, or METRIC_NO_OWNER. */
static int find_next_owner(unsigned leaving, const struct metric *metric) {
    for (unsigned client = CONTEXT_OF_C + 1; client < context_table_count; client++)
        if (client != leaving && java_clients_find_metric(client, metric) >= 0)
            return (int)client;
    return METRIC_NO_OWNER;
}

/* With the lock. Frees the number of a client whose class has been unloaded. The client's buffers
 * stay until the next client replaces them, since a signal handler may still be reading one. */
static void recycle(JNIEnv *jni, unsigned number) {
    struct java_client *client = &clients[number];
    (*jni)->DeleteWeakGlobalRef(jni, client->type);
    for (unsigned level = 0; level < CONTEXT_LEVELS; level++)
        context_tables[number].levels[level] = NULL;
    for (unsigned i = 0; i < client->metric_count; i++)
        if (client->metrics[i].metric)
            metrics_disown(client->metrics[i].metric, (int)number,
                           find_next_owner(number, client->metrics[i].metric));
    client->metric_count = 0;
    client->type = NULL;
}

int java_clients_add(JNIEnv *jni, jclass type) {
    struct method_handle read = java_call_find_static(jni, type, "read", "(I)Ljava/lang/Object;");
    struct method_handle read_by_thread =
        java_call_find_static(jni, type, "readByThread", "(I)[Ljava/lang/Object;");
    int found = -1;
    pthread_mutex_lock(&lock);
    for (unsigned i = CONTEXT_OF_C + 1; read_by_thread.bits && found < 0 && i < CONTEXT_TABLES;
         i++) {
        struct java_client *client = &clients[i];
        if (client->type && (*jni)->IsSameObject(jni, client->type, NULL))
            recycle(jni, i);
        if (client->type || (!client->metrics &&
                             !(client->metrics = malloc(METRIC_LIMIT * sizeof *client->metrics))))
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
    jobject old = clients[client].buffers[level];
    clients[client].buffers[level] = (*jni)->NewGlobalRef(jni, buffer);
    if (clients[client].buffers[level])
        context_tables[client].levels[level] = (*jni)->GetDirectBufferAddress(jni, buffer);
    (*jni)->DeleteGlobalRef(jni, old); /* That of the client which had this number before. */
    publish_slow_threshold((unsigned)client);
}

bool java_clients_add_metric(int client, unsigned number, const struct metric_spec *spec,
                             struct error *err) {
    if (number >= METRIC_LIMIT)
        return error_set(err, "%s: is over the limit of %d counters; use fewer names", spec->name,
                         METRIC_LIMIT);
    struct metric *metric = metrics_add(spec, client, err);
    pthread_mutex_lock(&lock);
    clients[client].metrics[number] = (struct client_metric){metric, 0};
    clients[client].metric_count = number + 1;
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

jclass java_clients_hold(JNIEnv *jni, unsigned client) {
    pthread_mutex_lock(&lock);
    jclass type = clients[client].type ? (*jni)->NewLocalRef(jni, clients[client].type) : NULL;
    if (clients[client].type && !type)
        recycle(jni, client);
    pthread_mutex_unlock(&lock);
    return type;
}

struct java_client *java_clients_at(unsigned client) {
    return &clients[client];
}
