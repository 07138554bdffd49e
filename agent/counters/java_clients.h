/* The copies of the Java API: one for each class loader that has it. A copy's number is also that
 * of its table of contexts. Any thread; all but the first two need a Java thread. */
#pragma once
#include "agent/counters/metrics.h"
#include "agent/model/context.h"
#include <jni.h>

/* Registers the native methods of `type` if it is the API's class sampler.Agent, and says whether
 * it did. */
typedef bool java_client_binder(JNIEnv *jni, jclass type);

/* Any thread, while the agent is being loaded. java_clients_bind then calls `bind_api`. */
void java_clients_set_binder(java_client_binder *bind_api);
java_client_binder java_clients_bind;

/* Makes context_read look at that table. */
void java_clients_open_table(unsigned table);

/* Has all scopes timed, or with 0 none. */
void java_clients_set_slow(int64_t nanos);

/* `type` is its class sampler.Agent. Returns -1 if there are too many. */
int java_clients_add(JNIEnv *jni, jclass type);

void java_clients_add_level(JNIEnv *jni, int client, unsigned level, jobject buffer);
bool java_clients_add_metric(int client, unsigned number, const struct metric_spec *spec,
                             struct error *err);

/* Has the copies that were in use before the agent came tell it what they hold. */
void java_clients_find(JNIEnv *jni);

/* Brings every metric but the gauges up to date with them. */
void java_clients_read(JNIEnv *jni);

/* Runs the application's code. Returns false if that threw. */
bool java_clients_read_gauge(JNIEnv *jni, struct metric *gauge);

void java_clients_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                             void *context);
