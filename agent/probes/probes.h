/* The options that change what the JVM itself does: `calls`, `alloc`, `live` and `lock`. Saying
 * what is wanted never waits for the JVM; a Java thread then brings the JVM in line. */
#pragma once
#include "common/options.h"
#include <jni.h>

/* On a Java thread. Turns off in *options each probe that this JVM cannot have, and then returns
 * false with the reason. Changes nothing in the JVM. */
bool probes_check(JNIEnv *jni, struct options *options, struct error *err);

/* On a Java thread. Makes the JVM as was last wanted. It can take seconds. */
void probes_update(JNIEnv *jni);

/* The rest are for any thread. */

/* At the start of a recording, before its first probes_want. */
void probes_begin(const struct options *options);

/* NULL wants all back as it was. */
void probes_want(const struct options *options);

/* Whether probes_update has work to do, or is doing it. */
bool probes_are_pending(void);

bool probes_are_any_on(const struct options *options);
bool probes_differ(const struct options *a, const struct options *b);
size_t probes_memory(void);
