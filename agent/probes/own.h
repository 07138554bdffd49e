/* Queues an event that the calling Java thread reports of itself, with its stack. From a native
 * method or a JVMTI callback. */
#pragma once
#include "agent/capture/sample.h"
#include <string.h>

/* Fills in the thread, the context and the stack. `class_name` is NULL for a kind that has none.
 * Unless `copy` is NULL, it gets the whole event without its virtual thread, or NULL; the caller
 * frees that. Returns false if the thread is not sampled, or the event was dropped. */
bool own_submit(struct sample event, const char *class_name, struct sample **copy);

/* A random number from 0 up to 1. */
double own_draw(void);

static inline size_t own_copy_size(unsigned frame_count, const char *class_name) {
    return sizeof(struct sample) + frame_count * sizeof(uint64_t) + strlen(class_name) + 1;
}
