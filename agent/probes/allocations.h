/* Samples allocations with JVMTI's heap sampler, and queues them with their stacks. */
#pragma once
#include "common/error.h"
#include <jvmti.h>
#include <stdint.h>

/* Both run on a Java thread, one call at a time. allocations_prepare acquires the JVM's heap
 * sampler, which only one agent can have. allocations_set_interval sets the mean bytes between
 * samples; 0 stops sampling and releases the heap sampler. */
bool allocations_prepare(struct error *err);
void allocations_set_interval(int64_t bytes);

/* The callback of SampledObjectAlloc. */
void JNICALL allocations_on_sample(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jobject object,
                                   jclass type, jlong size);
