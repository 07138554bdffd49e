/* For a JVM that is newer than the agent knows: reads the frames of a small class of the agent's
 * own, first interpreted and then compiled, and compares them with JVMTI's stack trace.
 * Then has the class deoptimised, and compares them again. */
#pragma once
#include "common/error.h"
#include <jni.h>

/* Once, on a Java thread, after layout_check. Waits up to 10 s for the compiler, and usually a few
 * milliseconds. Returns false if the frames differ, or were not compiled in that time. Turns off
 * FEATURE_DEOPT if only the deoptimised frame differs. */
bool frame_check(JNIEnv *jni, struct error *err);
