/* All the counters of this JVM: the application's, the JVM's own, and the agent's. */
#pragma once
#include "agent/counters/metrics.h"
#include <jni.h>

/* On a Java thread, or with NULL only those of C. Takes the latest values of the application's,
 * and writes them and the agent's to PerfData. */
void counters_read(JNIEnv *jni);

/* Any thread. Gives the application's, then the JVM's. */
void counters_list(void (*take)(void *context, const struct perf_entry *entry), void *context);

/* On a Java thread. Gives each thread's part of one of the application's counters. */
void counters_list_parts(JNIEnv *jni, const struct metric *counter, metric_part_taker *take,
                         void *context);
