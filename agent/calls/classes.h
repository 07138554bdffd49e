/* The classes that `calls` has matched or must leave alone, by name and loader. On a Java thread.
 * An entry stays while the caller holds its loader. */
#pragma once
#include "agent/calls/methods.h"
#include <jni.h>
#include <stdatomic.h>

enum { CLASSES_NAME_SIZE = 1024 };

struct counted_class {
    struct method_list methods;
    atomic_uint plan;             /* The number of the plan that its code follows. */
    atomic_bool is_rewritten;     /* Its code may call the helper. */
    atomic_bool was_offered_code; /* The hook rewrote the last version, which may yet be refused. */
    atomic_bool is_known;         /* It was loaded under our hook, or we have retransformed it. */
    atomic_bool is_swapped;       /* See hot_swaps.h. */
    atomic_size_t metaspace;      /* What metaspace_take has granted it. */
    jweak loader;                 /* NULL for the boot loader. */
    struct counted_class *next;   /* With the same key. */
    char name[];
};

/* NULL if it is not there and `adds` is false, or when out of memory. */
struct counted_class *classes_find(JNIEnv *jni, const char *name, jobject loader, bool adds);

/* The same for a loaded class. Also gives its name, as in java/util/HashMap. */
struct counted_class *classes_of(JNIEnv *jni, jclass type, char name[CLASSES_NAME_SIZE], bool adds);

/* For ClassFileLoadHook: whether the class of that name is the one being redefined. On JDK 8, one
 * that is loaded meanwhile comes with the same `redefined`. */
bool classes_is_redefined(jclass redefined, const char *name);

/* Drops those that have been unloaded. */
void classes_sweep(JNIEnv *jni);
