/* The options that change what the JVM itself does: `calls`, `alloc`, `live` and `lock`. On a Java
 * thread; calls take turns. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* Gets what the options need of the JVM, and switches nothing on. */
bool probes_prepare(JNIEnv *jni, const struct options *options, struct error *err);

/* Before a recording's first probes_apply. */
void probes_begin(const struct options *options);

/* After probes_prepare. It can take seconds. Once probes_end has begun, it does nothing. */
void probes_apply(JNIEnv *jni, const struct options *options);

/* Puts all back as it was. */
void probes_end(JNIEnv *jni);

/* Any thread. */
bool probes_differ(const struct options *a, const struct options *b);
size_t probes_memory(void);
