/* Rewrites the classes that the JVM loads or retransforms, according to the current plan. */
#pragma once
#include "agent/bytecode/rewrite.h"
#include "common/options.h"
#include <jvmti.h>

/* What to count and to time: the options `calls`, `latency` and `hot-check`. */
struct plan {
    unsigned number; /* Rises with each transform_set_plan. */
    bool is_sync;
    char globs[PURPOSES][GLOBS_MAX + 1];
};

static inline bool plan_is_on(const struct plan *plan) {
    return *plan->globs[PURPOSE_COUNT] || *plan->globs[PURPOSE_TIME];
}

/* Whether any method of the class, as in java/util/HashMap, could match for either purpose. */
bool plan_may_match(const struct plan *plan, const char *holder);

/* These and the next three are for any thread. */
struct plan transform_plan(void);
void transform_set_plan(const struct plan *plan);

/* The globs that have matched a method under the current plan, as bits of pattern_match. Bits for
 * an outdated plan are ignored. */
uint64_t transform_matched(enum purpose purpose);
void transform_add_matched(const struct plan *plan, enum purpose purpose, uint64_t bits);

/* Whether classes of that name are ever rewritten. */
bool transform_takes(const char *name);

/* JVMTI's ClassFileLoadHook. */
void JNICALL transform_class(jvmtiEnv *ti, JNIEnv *jni, jclass redefined, jobject loader,
                             const char *name, jobject domain, jint size,
                             const unsigned char *bytes, jint *new_size, unsigned char **new_bytes);
