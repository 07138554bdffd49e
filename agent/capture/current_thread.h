/* Queues an event that the calling Java thread reports of itself, with its stack. From a native
 * method or a JVMTI callback. */
#pragma once
#include "agent/model/sample.h"
#include <string.h>

/* The calling thread's tid, without a system call after the first. */
pid_t current_thread_tid(void);

/* The id that context_read takes for the calling thread. 0 if no recording has yet seen it in Java.
 */
int64_t current_thread_java_id(void);

/* Fills in the thread, the context and the stack. `class_name` is NULL for a kind that has none.
 * Unless `copy` is NULL, it gets the whole event without its virtual thread, or NULL; the caller
 * frees that. Returns false if the thread is not sampled, or the event was dropped. */
bool current_thread_submit(struct sample event, const char *class_name, struct sample **copy);

/* A random number from 0 up to 1. */
double current_thread_random(void);

static inline size_t current_thread_copy_size(unsigned frame_count, const char *class_name) {
    return sizeof(struct sample) + frame_count * sizeof(uint64_t) + strlen(class_name) + 1;
}
