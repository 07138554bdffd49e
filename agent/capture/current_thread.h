/* Queues an event with the calling Java thread's stack. For native methods and JVMTI callbacks; not
 * signal-safe. */
#pragma once
#include "agent/model/sample.h"
#include <string.h>

/* The calling thread's tid, without a system call after the first. */
pid_t current_thread_tid(void);

/* The Java id of the calling thread, or of the virtual thread that it carries, as context_read
 * takes it. 0 if no recording has yet listed the caller as a Java thread. */
int64_t current_thread_java_id(void);

/* Adds the thread, the context and the stack to `event`, and queues it. `class_name` is NULL for a
 * source that records no class. Returns false if the thread is not sampled, or the event was
 * dropped.
 *
 * If `copy` is not NULL, `class_name` is required, and *copy is set to a copy of the event without
 * its virtual thread, which the caller frees. The caller presets *copy to NULL, since no copy is
 * made if the stack was not walked or memory is short. */
bool current_thread_submit(struct sample event, const char *class_name, struct sample **copy);

/* The same without a copy, and with extra bytes as for capture_submit_with_extra. */
bool current_thread_submit_with_extra(struct sample event, const char *class_name,
                                      const void *extra, size_t size);

/* A random number in [0, 1), from a generator that each thread has for itself. */
double current_thread_random(void);

/* The bytes of a copy that current_thread_submit makes. */
static inline size_t current_thread_copy_size(unsigned frame_count, const char *class_name) {
    return sizeof(struct sample) + frame_count * sizeof(uint64_t) + strlen(class_name) + 1;
}
