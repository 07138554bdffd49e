/* Has the JVM compile hot methods again whose code lacks positions, one at a time and each once.
 * The old code runs until the new is ready. Whatever cannot be replaced safely stays as it is, and
 * its samples stay marked. The work can be dropped between any two steps: nothing needs undoing. */
#pragma once
#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* On the writer thread, about ten times a second. `interval` is the time that a sample of Java code
 * stands for. Returns whether recompile_step should run now, and lowers *due to when this must be
 * called again. */
bool recompile_poll(int64_t time, int64_t interval, int64_t *due);

/* On the JVM call thread. Waits for a compilation only if the JVM has -Xbatch. */
void recompile_step(JNIEnv *jni);
