/* The JVM's PerfData: copies of it, and the application's and the agent's counters in it. */
#pragma once
#include "common/buffer.h"
#include <jni.h>

/* Any thread. Replaces *copy with the JVM's PerfData memory, or with nothing if there is none. */
void publish_copy(struct buffer *copy);

/* One Java thread at a time. Writes the latest values, and makes the entries that are lacking. */
void publish_all(JNIEnv *jni);
