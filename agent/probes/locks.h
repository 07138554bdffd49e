/* The option `lock`: waits for monitors, and parks on the locks of java.util.concurrent. */
#pragma once
#include "common/options.h"
#include <jvmti.h>

/* These two on a Java thread, one at a time. */
bool locks_prepare(JNIEnv *jni, struct error *err);
void locks_apply(JNIEnv *jni, const struct options *options);

/* JVMTI's MonitorContendedEnter and MonitorContendedEntered. */
void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);
void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);

/* The name of the function that stands between Unsafe.park and the JVM, to leave out of stacks. */
#define LOCKS_PARK_FUNCTION "locks_time_park"
