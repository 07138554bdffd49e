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

/* One thread only. Records, as samples with no stack, the CPU time of threads that their timer's
 * signal does not reach, for example because they block it. */
void census_audit(void);

/* The writer only, since it frees the entries. A thread's name as of now. `jni` may be NULL. */
void census_name(JNIEnv *jni, const struct thread *thread, char name[THREAD_NAME_SIZE]);

/* The writer only. Applies the `thread` option again, since threads can be renamed. */
void census_review_names(JNIEnv *jni);

/* The writer only. The same, after the option may have changed. */
void census_apply_filter(JNIEnv *jni);
