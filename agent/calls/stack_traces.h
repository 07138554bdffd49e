/* Whole stack traces of the application's threads, virtual ones too. On a Java thread, once the
 * helper is defined. */
#pragma once
#include "common/buffer.h"
#include <jvmti.h>

/* Appends a local reference to each thread. Returns false if some threads may be missing. */
bool stack_traces_list_threads(JNIEnv *jni, struct buffer *threads);

/* `index` is the thread's place in the array. A thread that has ended has no frames. *trace is
 * valid only during the call. */
typedef void stack_trace_taker(void *context, size_t index, const jvmtiStackInfo *trace);

/* Calls `take` with each thread's stack. Stops the world once for each few hundred threads. Returns
 * false if some threads were left out. */
bool stack_traces_take(const jthread *threads, size_t count, stack_trace_taker *take,
                       void *context);
