/* Rewrites the classes that the JVM loads or retransforms, according to the current plan. */
#pragma once
#include "common/options.h"
#include <jvmti.h>

/* What to count: the options `calls` and `hot-check`. */
struct plan {
    unsigned number; /* Rises with each transform_set_plan. */
    bool is_sync;
    char globs[sizeof((struct options *)0)->calls];
};

/* These and the next three are for any thread. */
struct plan transform_plan(void);
void transform_set_plan(const char *globs, bool is_sync);

/* The globs that have matched a method under the current plan, as bits of pattern_match. Bits for
 * an outdated plan are ignored. */
uint64_t transform_matched(void);
void transform_add_matched(const struct plan *plan, uint64_t bits);

/* Whether classes of that name are ever rewritten. */
bool transform_takes(const char *name);

/* JVMTI's ClassFileLoadHook. */
void JNICALL transform_class(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size, unsigned char **new_bytes);
