/* RetransformClasses, made safe beside another agent's RedefineClasses.
 *
 * HotSpot takes a class's bytes first and locks the class later. A redefinition in between would be
 * undone, and from JDK 20 on it also frees those bytes. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* The JVM stops all threads for each batch, for a time that grows with it. */
enum { RETRANSFORM_BATCH = 64 };

/* One thread at a time. One class that fails undoes its whole batch. */
bool retransform_batch(JNIEnv *jni, const jclass *types, jint count);

/* For ClassFileLoadHook, before it reads the bytes. If they are out of date, returns true, and
 * gives new ones that the JVM will refuse. */
bool retransform_spoil_if_stale(JNIEnv *jni, jclass redefined, const char *name, jint *new_size,
                                unsigned char **new_bytes);
