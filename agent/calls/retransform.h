/* RetransformClasses, made safe beside other agents, and with a last word for the caller.
 *
 * An empty class of our own, the sentinel, ends each batch. When the hook sees it, the JVM has
 * locked and parsed all the others and is about to replace them, and a new field in the sentinel
 * still makes it refuse the whole batch. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* The JVM stops all threads for each batch, for a time that grows with it. */
enum { RETRANSFORM_BATCH = 64 };

/* On a Java thread. Once it has succeeded, it does nothing. */
bool retransform_prepare(JNIEnv *jni);

/* Asked on the calling thread, while no other agent can change the classes. */
typedef bool retransform_approval(JNIEnv *jni, void *context);

/* One thread at a time, with the hook on. Returns false, and has changed no class, if one fails or
 * the batch is not approved. */
bool retransform_batch(JNIEnv *jni, const jclass *types, jint count, retransform_approval *approve,
                       void *context);

/* The rest is for ClassFileLoadHook. Whether this thread is in retransform_batch. */
bool retransform_is_ours(JNIEnv *jni);

/* Returns false, and does nothing, unless the class is the sentinel of this thread's batch. */
bool retransform_take_sentinel(JNIEnv *jni, const char *name, jint *new_size,
                               unsigned char **new_bytes);
