/* For a JVM that is newer than the agent knows: has a second thread wait for a monitor that the
 * caller holds, and reads the monitor's object and owner. */
#pragma once
#include <jni.h>

/* Once, on a Java thread, after layout_check. Turns off FEATURE_MONITORS unless all agrees. */
void monitor_check(JNIEnv *jni);
