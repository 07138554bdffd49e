/* For a JVM that is newer than the agent knows: runs a continuation until it yields, and reads its
 * frames and its lock from the heap. A virtual thread would start the application's scheduler. */
#pragma once
#include <jni.h>

/* Once, on a Java thread, after frame_check. Turns off FEATURE_CHUNKS or FEATURE_MONITORS unless
 * all agrees. */
void chunk_check(JNIEnv *jni);
