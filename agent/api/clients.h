/* The copies of the Java API: one for each class loader that has it. A copy's number is also that
 * of its table of contexts. Any thread; all but the first two need a Java thread. */
#pragma once
#include "agent/capture/context.h"
#include "agent/counters/metrics.h"
#include <jni.h>

/* Makes context_read look at that table. */
void clients_open_table(unsigned table);

/* Has all scopes timed, or with 0 none. */
void clients_set_slow(int64_t nanos);

/* `type` is its class sampler.Agent. Returns -1 if there are too many. */
int clients_add(JNIEnv *jni, jclass type);

void clients_add_level(JNIEnv *jni, int client, unsigned level, jobject buffer);
bool clients_add_metric(int client, unsigned number, const struct metric_spec *spec,
                        struct error *err);

/* Has the copies that were in use before the agent came tell it what they hold. */
void clients_find(JNIEnv *jni);

/* Brings every metric but the gauges up to date with them. */
void clients_read(JNIEnv *jni);

/* Runs the application's code. Returns false if that threw. */
bool clients_read_gauge(JNIEnv *jni, struct metric *gauge);

void clients_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                        void *context);
