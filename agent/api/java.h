/* The native methods of the Java API's class sampler.Agent. */
#pragma once
#include <jni.h>
#include <stdbool.h>

/* If `type` is sampler.Agent, registers its method `link` and returns true. The class then finds
 * this library even if the JVM does not know it as an agent, because another class loader or C code
 * loaded it. */
bool java_bind(JNIEnv *jni, jclass type);
