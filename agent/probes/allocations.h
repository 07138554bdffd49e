/* Samples allocations with JVMTI's heap sampler, and queues them with their stacks. */
#pragma once
#include "common/error.h"
#include <jvmti.h>
#include <stdint.h>

/* These two on a Java thread, one at a time. The first takes the heap sampler, which only one agent
 * can have. The second sets the mean bytes between samples, or with 0 gives the heap sampler back.
 */
bool allocations_prepare(struct error *err);
void allocations_set_interval(int64_t bytes);

/* The callback of SampledObjectAlloc. */
void JNICALL allocations_take(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                              jclass type, jlong size);
