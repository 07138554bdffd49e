/* Reads the values of metrics from the copies of the Java API. Any Java thread: every function
 * calls into the JVM. While the heap is full, metrics keep their last values. */
#pragma once
#include "agent/counters/metrics.h"
#include <jni.h>

/* Before each java_clients_add. On failure, an exception may be pending. */
bool java_metrics_prepare(JNIEnv *jni);

/* Brings every metric but the gauges up to date. */
void java_metrics_read(JNIEnv *jni);

/* Runs the application's code for a gauge. Returns false if that code threw. */
bool java_metrics_read_gauge(JNIEnv *jni, struct metric *gauge);

/* Calls `take` with what each Java thread has added to the counter. */
void java_metrics_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                             void *context);
