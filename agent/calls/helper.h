/* The helper class, which rewritten code calls. It is in java.lang, which every module reads and
 * every class loader must delegate to the boot loader. On a Java thread. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#define HELPER_CLASS "java/lang/SamplerCalls"
#define HELPER_COUNT "count"
#define HELPER_CHECK "check" /* Counts, and notices when the method becomes hot. */

/* If set, a thread calls this at the end of each timed call that is long enough to be slow. */
extern void (*_Atomic helper_on_timed_call)(uint32_t number, int64_t nanos);

/* Defines the class. After the first success, it only returns true. */
bool helper_define(JNIEnv *jni);

/* Redefines the helper with empty methods, or with counting ones again. With empty ones, rewritten
 * code that cannot be restored compiles to what it was before. One thread at a time. Returns false
 * if the JVM refuses. */
bool helper_set_counting(JNIEnv *jni, bool counts);
bool helper_is_counting(void);

/* Class.forName, for a name such as java.lang.Thread. Returns a local reference, or NULL. Unlike
 * FindClass, it does not initialise the class. */
jclass helper_find_class(JNIEnv *jni, const char *name, jobject loader);

/* Whether the loader's classes can link to the helper. This runs the loader's Java code. */
bool helper_is_seen_by(JNIEnv *jni, jobject loader);
