/* Implements the options `calls` and `latency`: rewrites and restores loaded classes to match their
 * patterns. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* Call these two on a Java thread, one at a time. calls_prepare gets the JVMTI capabilities and
 * defines the helper class. calls_apply returns once the matching classes are rewritten and, as far
 * as is safe, all others are restored. */
bool calls_prepare(JNIEnv *jni, struct error *err);
void calls_apply(JNIEnv *jni, const struct options *options);

/* At start-up, the classes that a pattern is meant for have yet to load. So the warning that a
 * pattern matches nothing waits this long. */
#define CALLS_UNMATCHED_DELAY MINUTE

/* Any thread. Warns of each glob that has matched no method, or methods that cannot be timed; once
 * for each pattern. */
void calls_warn_of_unmatched(void);
