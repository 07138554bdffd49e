/* RetransformClasses, made safe against other agents' redefinitions, and with a last-moment veto
 * for the caller.
 *
 * Each batch ends with an empty class of ours, the sentinel. When the class file hook sees the
 * sentinel, the JVM has locked and parsed all the other classes and is about to replace them.
 * Adding a field to the sentinel at that point makes the JVM reject the whole batch. */
#pragma once
#include <jvmti.h>
#include <stdbool.h>

/* The JVM stops all threads for each batch, for a time that grows with it. */
enum { RETRANSFORM_BATCH = 64 };

/* On a Java thread. Defines the sentinel. After the first success, it only returns true. */
bool retransform_prepare(JNIEnv *jni);

/* Returns false to veto the batch. It runs on the thread in retransform_batch, while no other agent
 * can change the classes. */
typedef bool retransform_approval(JNIEnv *jni, void *context);

/* Retransforms at most RETRANSFORM_BATCH classes. One thread at a time, with the class file hook
 * on. Returns false, with no class changed, if any class fails or the batch is vetoed. */
bool retransform_batch(JNIEnv *jni, const jclass *types, jint count, retransform_approval *approve,
                       void *context);

/* The rest is for ClassFileLoadHook. Whether the calling thread is in retransform_batch. */
bool retransform_is_ours(JNIEnv *jni);

/* Handles the sentinel of the calling thread's batch. Returns false for any other class. */
bool retransform_take_sentinel(JNIEnv *jni, const char *name, jint *new_size,
                               unsigned char **new_bytes);
