/* The classes that `calls` has matched, by name and loader. On a Java thread. An entry stays while
 * the caller holds its loader. */
#pragma once
#include "agent/calls/methods.h"
#include <jni.h>
#include <stdatomic.h>

struct counted_class {
    struct method_list methods;
    atomic_uint plan; /* The number of the plan that its code follows. */
    atomic_bool is_rewritten;
    jweak loader;               /* NULL for the boot loader. */
    struct counted_class *next; /* With the same key. */
    char name[];
};

/* NULL if it is not there and `adds` is false, or when out of memory. */
struct counted_class *classes_find(JNIEnv *jni, const char *name, jobject loader, bool adds);

/* Drops those that have been unloaded. */
void classes_sweep(JNIEnv *jni);
