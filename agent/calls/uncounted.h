/* Lists the matching methods of classes whose code is left unchanged. On a Java thread. */
#pragma once
#include "agent/calls/transform.h"

/* Matching methods that were rewritten before go on counting. Other matching methods are listed as
 * not counted, for the reason `why`, a static text. Returns whether the class still has rewritten
 * code. */
bool uncounted_list_class(JNIEnv *jni, jclass type, const struct plan *plan, const char *why);

/* Lists the row *.* as not counted, for the reason `why`. NULL removes the row. */
void uncounted_list_all(const struct plan *plan, const char *why);
