/* All the counters of this JVM: the application's, the JVM's own, and the agent's. */
#pragma once
#include "agent/counters/metrics.h"
#include <jni.h>

/* Reads the latest values of the application's metrics, and writes them and the agent's health to
 * PerfData. On a Java thread; or with a NULL `jni` on any thread, which then skips Java's counters
 * and variables. */
void counters_read(JNIEnv *jni);

/* Any thread. Calls `take` with each of the application's metrics as last read, and then with each
 * of the JVM's. */
void counters_list(void (*take)(void *context, const struct perf_entry *entry), void *context);

/* On a Java thread. Calls `take` with what each thread has added to one of the application's
 * counters. */
void counters_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                         void *context);
