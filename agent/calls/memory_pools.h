/* Reads how much of Metaspace is in use, through the JDK's MemoryPoolMXBeans. On a Java thread. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* All of Metaspace, and its part for classes. */
enum space { WHOLE, CLASSES, SPACES };

struct space_usage {
    int64_t used, committed;
};

/* Whether there is certainly room under a Metaspace limit of `limit` bytes for the classes that
 * memory_pools_open loads. This function itself loads only one class. */
bool memory_pools_fit(JNIEnv *jni, int64_t limit);

/* Call it before the functions below, one thread at a time. Fails without the module
 * java.management. */
bool memory_pools_open(JNIEnv *jni);

/* There is no class space without compressed class pointers. */
bool memory_pools_has(enum space space);

/* Fails if the Java heap is full. */
bool memory_pools_read(JNIEnv *jni, enum space space, struct space_usage *usage);
