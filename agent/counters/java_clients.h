/* The registry of clients. A client is a copy of the Java API: there is one for each class loader
 * that has loaded sampler.jar. A client's number is also its index in context_tables. Functions
 * that take a JNIEnv need a Java thread, and the others work on any; none is signal-safe. */
#pragma once
#include "agent/counters/metrics.h"
#include "agent/hotspot/java_call.h"
#include "agent/model/context.h"
#include <jni.h>

struct java_client {
    jweak type; /* Its sampler.Agent, or NULL if unused. Weak, so that it can be unloaded. */
    struct method_handle read, read_by_thread; /* Static methods of that class. */
    jobject buffers[CONTEXT_LEVELS];           /* They keep its context table's memory alive. */
    struct client_metric {
        struct metric *metric; /* NULL if it was refused. */
        int64_t count;         /* What this client has added to a counter, as last read. */
    } * metrics;               /* By the numbers that the client gives them. */
    atomic_uint metric_count;
};

/* If `type` is the API's class sampler.Agent, registers its native methods and returns true. */
typedef bool java_client_binder(JNIEnv *jni, jclass type);

/* While the agent is being loaded. From then on, java_clients_bind calls `bind_api`. */
void java_clients_set_binder(java_client_binder *bind_api);
java_client_binder java_clients_bind;

/* Has context_read search that entry of context_tables. */
void java_clients_open_table(unsigned table);

/* Tells all clients from what duration on a scope is slow. With 0, they do not time scopes. */
void java_clients_set_slow(int64_t nanos);

/* `type` is the new client's sampler.Agent. Returns the client's number, or -1 if there are too
 * many clients or an exception is pending. */
int java_clients_add(JNIEnv *jni, jclass type);

/* Makes a direct ByteBuffer a level of the client's context table, unless it is too small. */
void java_clients_add_level(JNIEnv *jni, int client, unsigned level, jobject buffer);

/* A client numbers its metrics from 0 on, and adds them in that order. */
bool java_clients_add_metric(int client, unsigned number, const struct metric_spec *spec,
                             struct error *err);

/* Has the copies of the API that were in use before the agent was loaded register themselves, with
 * their tags and metrics. */
void java_clients_find(JNIEnv *jni);

/* Returns a local reference to the client's class, or NULL if there is no such client any more.
 * Until the caller deletes that reference, the number is not given to another client, and the next
 * two functions may be used for it. */
jclass java_clients_hold(JNIEnv *jni, unsigned client);
struct java_client *java_clients_at(unsigned client);

/* The client's own number for the metric, or -1. */
int java_clients_find_metric(unsigned client, const struct metric *metric);
