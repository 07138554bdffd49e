/* The option `calls`: brings the code of the loaded classes in line with it. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* These two on a Java thread, one at a time. The first gets what counting needs of the JVM. The
 * second returns once the code is in place or, for no pattern, is back as it was. */
bool calls_prepare(JNIEnv *jni, struct error *err);
void calls_apply(JNIEnv *jni, const struct options *options);

/* Any thread. Warns of each glob that has matched no method, once for a pattern. */
void calls_warn_of_unmatched(void);
