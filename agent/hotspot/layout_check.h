/* Compares what the agent reads from the JVM's memory with what JNI and JVMTI say of a known
 * thread, class and objects. This is for every JVM, as vendors change HotSpot. One that is newer
 * than the agent knows also gets monitor_check.h, unwind/frame_check.h and unwind/chunk_check.h. */
#pragma once
#include "common/error.h"
#include <jni.h>

/* Once, on a Java thread, after jvm_prepare_walks and jvm_inspect. Finds the form of field ids, and
 * turns off each feature (features.h) that fails its check or, in a newer JVM, has none. Returns
 * false if threads, methods or compiled code cannot be read. */
bool layout_check(JNIEnv *jni, struct error *err);

/* Sets the error for a JVM in which `what` has failed its check, and returns false. */
bool layout_check_refuse(const char *what, struct error *err);
