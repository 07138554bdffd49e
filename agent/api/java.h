/* The native methods of the Java API's class sampler.Agent. */
#pragma once
#include <jni.h>
#include <stdbool.h>

/* Returns whether that is the class. If so it finds us from now on, even where the JVM does not
 * know this library as an agent, because another class loader or C code loaded it. */
bool java_bind(JNIEnv *jni, jclass type);
