/* For a JVM that is newer than the agent knows: compares what the agent reads from its memory with
 * what JNI and JVMTI say of a known thread, class and objects. */
#pragma once
#include "common/error.h"
#include <jni.h>

/* Once, on a Java thread, after jvm_prepare_walks and jvm_inspect and before any recording. Finds
 * the form of method and field ids, and turns off each feature (features.h) that fails its check or
 * has none. Returns false if threads or methods cannot be read. */
bool layout_check(JNIEnv *jni, struct error *err);

/* Sets the error for a JVM in which `what` has failed its check, and returns false. */
bool layout_check_refuse(const char *what, struct error *err);
