/* Calls Java methods through JNI. On a Java thread.
 *
 * Each function does nothing and returns zero if an exception is pending, or if its class, object
 * or method is null. An exception that it causes stays pending, and it then returns zero too. So a
 * chain of calls needs only one check, java_call_failed, at its end. */
#pragma once
#include "agent/model/frame.h"
#include <jni.h>

/* These look the method up, and call it with the arguments after the descriptor. It must return
 * void, a boolean (the result's `z`) or a reference (`l`, a local reference). */
jvalue java_call(JNIEnv *jni, jobject object, const char *name, const char *descriptor, ...);
jvalue java_call_static(JNIEnv *jni, jclass type, const char *name, const char *descriptor, ...);

/* Makes an object with the constructor of that descriptor. */
jobject java_call_new(JNIEnv *jni, jclass type, const char *descriptor, ...);

/* These only look the method up, which initialises its class. */
struct method_handle java_call_find(JNIEnv *jni, jclass type, const char *name,
                                    const char *descriptor);
struct method_handle java_call_find_static(JNIEnv *jni, jclass type, const char *name,
                                           const char *descriptor);

/* Calls a method from java_call_find_static that returns a reference. */
jobject java_call_by_handle(JNIEnv *jni, jclass type, struct method_handle method, ...);

/* Clears the pending exception, and returns whether there was one. */
bool java_call_failed(JNIEnv *jni);
