/* Lists what matches the pattern in a class that keeps the code that it has. On a Java thread. */
#pragma once
#include "agent/calls/transform.h"

/* Methods that have been rewritten before go on counting if they match. The other matching ones get
 * the reason, a text that lasts. Returns whether the class still has rewritten code. */
bool uncounted_list_class(JNIEnv *jni, jclass type, const struct plan *plan, const char *why);

/* Lists *.* with that reason; or with NULL, no longer. */
void uncounted_list_all(const char *why);
