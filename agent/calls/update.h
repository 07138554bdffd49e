/* Retransforms the loaded classes to follow the plan, where that is safe, and lists the rest as not
 * counted. On a Java thread, one at a time. */
#pragma once
#include "agent/calls/transform.h"

/* The class file hook must be on. Returns whether a class that should have changed still has
 * rewritten code. */
bool update_classes(JNIEnv *jni, const struct plan *plan);

/* Changes no class, and lists all matching methods as not counted, for the reason `why`, a static
 * text. */
void update_none(JNIEnv *jni, const struct plan *plan, const char *why);
