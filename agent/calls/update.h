/* Brings the code of the loaded classes in line with the plan, where that is safe, and lists the
 * rest as not counted. On a Java thread, one at a time. */
#pragma once
#include "agent/calls/transform.h"

/* With the hook on. Returns whether a class that should have changed has kept rewritten code. */
bool update_classes(JNIEnv *jni, const struct plan *plan);

/* Changes none, and lists all that match with the reason, a text that lasts. */
void update_none(JNIEnv *jni, const struct plan *plan, const char *why);
