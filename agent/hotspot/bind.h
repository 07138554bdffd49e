/* Rebinds native methods of the JDK's own classes. On a Java thread, one at a time. */
#pragma once
#include <jni.h>
#include <stdbool.h>

/* As RegisterNatives, but the JVM prints no warning on the application's standard output. */
bool bind_native(JNIEnv *jni, jclass type, JNINativeMethod method);

/* The name of the JDK's internal Unsafe class, which depends on the version. */
const char *bind_unsafe(void);
