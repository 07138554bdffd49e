/* The classes that `calls` or `latency` has matched or must leave alone, by name and loader. On a
 * Java thread. An entry is valid for as long as the caller holds a reference to its loader. */
#pragma once
#include "agent/calls/purposes.h"
#include <jni.h>
#include <stdatomic.h>

enum { CLASSES_NAME_SIZE = 1024 };

struct counted_class {
    struct method_list methods[PURPOSES];
    atomic_uint plan;         /* The number of the plan that the class's code follows. */
    atomic_bool is_rewritten; /* The class's code may call the helper. */
    /* The hook rewrote the last version, which the JVM may yet reject. */
    atomic_bool was_offered_code;
    atomic_bool is_known;       /* The class was loaded under our hook, or we retransformed it. */
    atomic_bool is_swapped;     /* Another agent has redefined the class: see hot_swaps.h. */
    atomic_int first_version;   /* How often it had changed when hot_swaps_watch began. */
    atomic_size_t metaspace;    /* The bytes that metaspace_take has granted for the class. */
    jweak loader;               /* NULL for the boot loader. */
    struct counted_class *next; /* The next entry with the same hash. */
    char name[];
};

/* Finds an entry, or with `adds` makes one. Returns NULL if there is none, or when out of
 * memory. */
struct counted_class *classes_find(JNIEnv *jni, const char *name, jobject loader, bool adds);

/* As classes_find, for a loaded class. Also gives its name, as in java/util/HashMap. */
struct counted_class *classes_of(JNIEnv *jni, jclass type, char name[CLASSES_NAME_SIZE], bool adds);

/* For ClassFileLoadHook: whether the class named `name` is the one being redefined. On JDK 8, a
 * class that is loaded during a redefinition is reported with the same `redefined`. */
bool classes_is_redefined(jclass redefined, const char *name);

/* Drops the entries of classes that have been unloaded. */
void classes_sweep(JNIEnv *jni);
