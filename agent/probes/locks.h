/* Times waits for monitors, and parks on the locks of java.util.concurrent, and queues the long
 * ones. Their samples have STATE_MONITOR or STATE_PARKED. A thread can park several times in one
 * wait for a lock, so one wait can give several samples. */
#pragma once
#include "agent/model/sample.h"
#include "common/error.h"
#include "common/units.h"
#include <jvmti.h>

/* The agent's replacement for Unsafe.park, which is left out of stacks. */
#define LOCKS_PARK_FUNCTION "locks_time_park"

/* Both run on a Java thread, one call at a time. A threshold of 0 turns the timing off. */
bool locks_prepare(JNIEnv *jni, struct error *err);
void locks_set_threshold(JNIEnv *jni, int64_t nanos);

/* The callbacks of MonitorContendedEnter and MonitorContendedEntered. */
void JNICALL locks_begin_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);
void JNICALL locks_end_wait(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject monitor);

/* How long the same wait had lasted before this sample of it began, in whole microseconds. */
static inline int64_t locks_waited_before(const struct sample *sample) {
    return sample->number * MICROSECOND;
}
