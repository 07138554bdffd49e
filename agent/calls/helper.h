/* The class that rewritten code calls. It is in java.lang, which every module reads and every class
 * loader must leave to the boot loader. On a Java thread. */
#pragma once
#include <jni.h>
#include <stdbool.h>

#define HELPER_CLASS "java/lang/SamplerCalls"
#define HELPER_COUNT "count"
#define HELPER_CHECK "check" /* Counts, and notices when the method becomes hot. */

/* Once it has succeeded, it does nothing. */
bool helper_define(JNIEnv *jni);

/* Empties its methods, or fills them again. Compiled code that cannot be restored then runs as if
 * it had never been rewritten. One thread at a time. Returns false if the JVM refuses. */
bool helper_set_counting(JNIEnv *jni, bool counts);
bool helper_is_counting(void);

/* A local reference, or NULL, for a name such as java.lang.Thread. Unlike FindClass, it does not
 * initialise the class. */
jclass helper_find_class(JNIEnv *jni, const char *name, jobject loader);

/* Whether the loader's classes can link to it. Runs the loader's code. */
bool helper_is_seen_by(JNIEnv *jni, jobject loader);
