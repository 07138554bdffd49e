#include "agent/probes/probes.h"

#include "agent/base/log.h"
#include "agent/calls/calls.h"
#include "agent/calls/methods.h"
#include "agent/probes/allocations.h"
#include "agent/probes/live.h"
#include "agent/probes/locks.h"
#include <pthread.h>
#include <string.h>

/* Each may take one part in so many of `memory`, out of the writer's share. */
enum { CALLS_SHARE = 4, LIVE_SHARE = 16 };

struct state {
    struct options options;
    unsigned recording, version;
};

static const struct options off;

/* `turn` comes first, and its holder calls the JVM. The holder of `lock` does not. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static struct state wanted;  /* Under `lock`. */
static struct state applied; /* Changed under both. */

/* Gets what the options need of the JVM, and switches nothing on. */
static bool prepare(JNIEnv *jni, struct options *options, struct error *err) {
    bool has_calls = !options->calls[0] || calls_prepare(jni, err);
    bool has_lock = !options->lock || locks_prepare(jni, err);
    bool has_alloc = !options->alloc || allocations_prepare(err);
    if (!has_calls)
        options->calls[0] = '\0';
    if (!has_lock)
        options->lock = 0;
    if (!has_alloc)
        options->alloc = options->live = 0;
    return has_calls && has_lock && has_alloc;
}

bool probes_check(JNIEnv *jni, struct options *options, struct error *err) {
    pthread_mutex_lock(&turn);
    bool has_all = prepare(jni, options, err);
    if (!applied.options.alloc)
        allocations_apply(&off); /* Gives the heap sampler back. */
    pthread_mutex_unlock(&turn);
    return has_all;
}

static void apply(JNIEnv *jni, const struct options *options) {
    live_allow(jni, options->live ? (size_t)options->memory / LIVE_SHARE : 0);
    allocations_apply(options);
    locks_apply(jni, options);
    calls_apply(jni, options);
}

void probes_update(JNIEnv *jni) {
    pthread_mutex_lock(&turn);
    pthread_mutex_lock(&lock);
    while (applied.version != wanted.version) {
        struct state next = wanted;
        struct error err;
        pthread_mutex_unlock(&lock);
        /* The JVM was stuck from the end of one recording until the start of the next. */
        if (next.recording != applied.recording && probes_are_any_on(&applied.options))
            apply(jni, &off);
        if (!prepare(jni, &next.options, &err))
            log_warning("%s (the recording goes on without it)", err.text);
        apply(jni, &next.options);
        pthread_mutex_lock(&lock);
        applied = next;
    }
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&turn);
}

void probes_begin(const struct options *options) {
    methods_begin_recording((size_t)options->memory / CALLS_SHARE);
    pthread_mutex_lock(&lock);
    wanted.recording++;
    pthread_mutex_unlock(&lock);
}

void probes_want(const struct options *options) {
    options = options ? options : &off;
    pthread_mutex_lock(&lock);
    if (probes_differ(options, &wanted.options) &&
        (probes_are_any_on(options) || probes_are_any_on(&wanted.options))) {
        wanted.options = *options;
        wanted.version++;
    }
    pthread_mutex_unlock(&lock);
}

bool probes_are_pending(void) {
    pthread_mutex_lock(&lock);
    bool are_pending = applied.version != wanted.version;
    pthread_mutex_unlock(&lock);
    return are_pending;
}

bool probes_are_any_on(const struct options *options) {
    return options->calls[0] || options->alloc || options->lock;
}

bool probes_differ(const struct options *a, const struct options *b) {
    return strcmp(a->calls, b->calls) != 0 || a->hot_check != b->hot_check ||
           a->hot_entries != b->hot_entries || a->hot_loops != b->hot_loops ||
           a->alloc != b->alloc || a->live != b->live || a->lock != b->lock;
}

size_t probes_memory(void) { return methods_memory() + live_memory(); }
