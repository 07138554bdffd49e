/* AsyncGetCallTrace, which no header of the JDK declares. Signal-safe. */
#pragma once
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method_handle.h"
#include <ucontext.h>

/* The JVM fixes the layout of these two. */
struct call_frame {
    jint bci;
    jmethodID method; /* Read it with call_frame_method. */
};

struct call_trace {
    JNIEnv *jni; /* The calling thread's. */
    jint count;  /* Of frames. It is 0 or negative if the JVM refused to walk. */
    struct call_frame *frames;
};

/* Fills in at most `depth` frames of the calling thread, leaf first, starting at `context`. The JVM
 * can fault in here, so call this through fault_guard_run. */
static inline void call_trace_take(struct call_trace *trace, jint depth, ucontext_t *context) {
    void (*async_get_call_trace)(struct call_trace *, jint, void *) = vm.async_get_call_trace;
    async_get_call_trace(trace, depth, context);
}

/* The handle is 0 if the method has no jmethodID. */
static inline struct method_handle call_frame_method(const struct call_frame *frame) {
    return method_handle_of_id(frame->method);
}
