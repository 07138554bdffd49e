/* The option `live`: follows sampled objects in bounded memory, through weak references or, where
 * those would keep them alive, through tracker.h. Short of room, it follows one in two, four or
 * more, each with so many times its weight: the power of two is its level. */
#pragma once
#include "agent/model/sample.h"
#include <jni.h>

/* On a Java thread. With 0 bytes, it lets go of all and takes no more. */
void live_allow(JNIEnv *jni, size_t bytes);

/* The allocating thread. The level at which to follow its object, or -1. */
int live_admit(void);

/* Takes over the event, which is from current_thread_submit. */
void live_add(JNIEnv *jni, jobject object, struct sample *event, int level);

/* On a Java thread. Drops the objects that have been collected. */
void live_sweep(JNIEnv *jni);

/* Any thread. Whether there has been a collection since then, or room is running short. */
bool live_wants_sweep(void);

struct live_object {
    const struct sample *allocation;
    int64_t weight; /* The bytes that it stands for. */
    const char *thread_name;
};

/* Any thread. Gives the objects that had survived a collection at the last sweep. */
void live_list(void (*take)(void *context, const struct live_object *object), void *context);

size_t live_memory(void);
