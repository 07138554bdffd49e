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

/* Whether the loader's classes can link to it. Runs the loader's code. */
bool helper_is_seen_by(JNIEnv *jni, jobject loader);
