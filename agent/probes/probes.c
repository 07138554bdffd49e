#include "agent/probes/probes.h"

#include "agent/calls/calls.h"
#include "agent/calls/methods.h"
#include "agent/probes/allocations.h"
#include "agent/probes/live.h"
#include "agent/probes/locks.h"
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Each may take one part in so many of `memory`, out of the writer's share. */
enum { CALLS_SHARE = 4, LIVE_SHARE = 16 };

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_open;

bool probes_prepare(JNIEnv *jni, const struct options *options, struct error *err) {
    pthread_mutex_lock(&turn);
    bool is_prepared = (!options->calls[0] || calls_prepare(jni, err)) &&
                       (!options->lock || locks_prepare(jni, err)) &&
                       (!options->alloc || allocations_prepare(err));
    pthread_mutex_unlock(&turn);
    return is_prepared;
}

void probes_begin(const struct options *options) {
    methods_begin_recording((size_t)options->memory / CALLS_SHARE);
    is_open = true;
}

static void apply(JNIEnv *jni, const struct options *options) {
    live_allow(jni, options->live ? (size_t)options->memory / LIVE_SHARE : 0);
    allocations_apply(options);
    locks_apply(jni, options);
    calls_apply(jni, options);
}

void probes_apply(JNIEnv *jni, const struct options *options) {
    pthread_mutex_lock(&turn);
    if (is_open)
        apply(jni, options);
    pthread_mutex_unlock(&turn);
}

void probes_end(JNIEnv *jni) {
    static const struct options off;
    is_open = false;
    pthread_mutex_lock(&turn);
    apply(jni, &off);
    pthread_mutex_unlock(&turn);
}

bool probes_differ(const struct options *a, const struct options *b) {
    return strcmp(a->calls, b->calls) != 0 || a->hot_check != b->hot_check ||
           a->hot_entries != b->hot_entries || a->hot_loops != b->hot_loops ||
           a->alloc != b->alloc || a->live != b->live || a->lock != b->lock;
}

size_t probes_memory(void) { return methods_memory() + live_memory(); }
