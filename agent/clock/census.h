/* Keeps the thread table in step with the process, and gives each selected thread its timers.
 * The JVM announces its Java threads; all others are found in /proc. */
#pragma once
#include "agent/capture/capture.h"
#include "common/options.h"
#include <jvmti.h>

enum { THREAD_NAME_SIZE = 512 };

/* On a Java thread, with ThreadStart and ThreadEnd enabled. Enters the threads that exist. */
void census_start(JNIEnv *jni, const struct options *options, struct capture *capture);

/* Retires every thread. Later events are ignored. */
void census_stop(void);

/* For the JVMTI events, on the thread itself. */
void census_java_thread_started(JNIEnv *jni, jthread object);
void census_java_thread_ended(void);

/* Keeps the calling thread's blocked time out of the recording. */
void census_mark_agent_thread(void);

/* One thread only. Finds threads that began or ended unannounced; true if any began. */
bool census_look_around(void);

/* One thread only. Records, as samples with no stack, the CPU time of threads that block their
 * timer's signal and, at the last audit, whatever else is overdue. `recent_cpu` saves reading the
 * clocks that it knows. */
void census_audit(bool is_last, int64_t (*recent_cpu)(uint32_t index));

/* A thread's name as last read. Returns whether it is a Java thread, which also has a number. */
bool census_name(const struct thread *thread, char name[THREAD_NAME_SIZE], int64_t *number);

/* The rest are for the envoy only, since it frees the entries. `jni` may be NULL. */

/* Reads again the name of each Java thread that has wants_name set. */
void census_read_names(JNIEnv *jni);

/* Applies the `thread` option again, since it can change and threads can be renamed. */
void census_apply_filter(JNIEnv *jni);

/* Makes the entries that the writer has released ready for new threads. */
void census_free_released(JNIEnv *jni);
