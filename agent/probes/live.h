/* The option `live`: follows sampled objects in bounded memory, through weak references or, where
 * those would keep an object alive, through address_tracker.h. When space is short, only one object
 * in 2^level is followed, with 2^level times its weight. */
#pragma once
#include "agent/model/sample.h"
#include <jni.h>

/* On a Java thread. Sets the memory allowance. With 0, all objects are dropped and no more are
 * accepted. */
void live_set_budget(JNIEnv *jni, size_t bytes);

bool live_is_on(void);

/* On the allocating thread, for each sample. Returns how many times as likely an object of this
 * size and site should be to survive throttling: the rarer, the higher. A leak is usually a small
 * part of what a thread allocates, and the garbage would otherwise take nearly all of the budget.
 */
int64_t live_priority(int64_t size);

/* On the allocating thread. Returns the level at which to follow its object, or -1 not to. */
int live_admit(void);

/* On the allocating thread. Takes ownership of `event`, a copy from current_thread_submit. */
void live_add(JNIEnv *jni, jobject object, struct sample *event, int level);

/* On a Java thread. Drops the objects that have been collected. */
void live_sweep(JNIEnv *jni);

/* Any thread. Whether there has been a collection since the last sweep, or space is running
 * short. */
bool live_wants_sweep(void);

struct live_object {
    const struct sample *allocation;
    int64_t weight; /* The bytes that it stands for. */
    const char *thread_name;
};

/* Any thread. Calls `take`, with a lock held, for each object that had survived a collection at the
 * last sweep. */
void live_list(void (*take)(void *context, const struct live_object *object), void *context);

size_t live_memory(void);
