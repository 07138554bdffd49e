/* The life of a recording: from options to running timers, and back to nothing. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* On a Java thread of an initialised JVM, with no recording under way. On failure, nothing is
 * left running. */
bool recording_start(JNIEnv *jni, const struct options *options, struct error *err);

/* Ends the recording, if there is one, and waits a bounded time for its file to be written. */
void recording_stop(void);
