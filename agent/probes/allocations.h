/* The option `alloc`. */
#pragma once
#include "common/options.h"
#include <jvmti.h>

/* These two on a Java thread, one at a time. Only one agent can have the JVM's heap sampler: the
 * first takes it, and the second gives it back if `alloc` is off. */
bool allocations_prepare(struct error *err);
void allocations_apply(const struct options *options);

/* JVMTI's SampledObjectAlloc. */
void JNICALL allocations_take(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size);
