#include "agent/sources/jvm_switch.h"

#include "agent/base/log.h"
#include "agent/model/option_set.h"
#include "agent/sources/source.h"
#include <pthread.h>

struct state {
    struct options options;
    unsigned version;
    unsigned starts[SOURCE_COUNT]; /* How often each source has been turned on. */
};

static const struct options all_off;

/* `applying` is taken first, and its holder calls the JVM. The holder of `lock` does not. */
static pthread_mutex_t applying = PTHREAD_MUTEX_INITIALIZER, lock = PTHREAD_MUTEX_INITIALIZER;
static struct state wanted;  /* Under `lock`. */
static struct state applied; /* Changed under both. */

static bool runs_in_jvm(int id, const struct options *options) {
    return sources[id]->start && source_is_on(sources[id], options);
}

static bool differs(int id, const struct options *a, const struct options *b) {
    return option_set_differing(a, b, sources[id]->switches | sources[id]->parameters);
}

static bool is_optional(int id, const struct options *options) {
    return sources[id]->switches & options->optional;
}

static bool prepare(JNIEnv *jni, struct options *options, struct error *err) {
    bool has_all = true;
    for (int id = 0; id < SOURCE_COUNT; id++) {
        struct error ignored;
        if (runs_in_jvm(id, options) && sources[id]->prepare &&
            !sources[id]->prepare(jni, is_optional(id, options) ? &ignored : err)) {
            has_all &= is_optional(id, options);
            option_set_turn_off(options, sources[id]->switches);
        }
    }
    return has_all;
}

bool jvm_switch_check(JNIEnv *jni, struct options *options, struct error *err) {
    pthread_mutex_lock(&applying);
    bool has_all = prepare(jni, options, err);
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (runs_in_jvm(id, options) && !runs_in_jvm(id, &applied.options))
            sources[id]->stop(jni);
    pthread_mutex_unlock(&applying);
    return has_all;
}

/* A source that was turned off and on again while the JVM was stuck is stopped and started, since
 * its new consumer expects a fresh start. */
static void move_to(JNIEnv *jni, struct state *next) {
    bool is_running[SOURCE_COUNT];
    struct error err;
    for (int id = 0; id < SOURCE_COUNT; id++) {
        bool was_running = runs_in_jvm(id, &applied.options);
        is_running[id] = was_running && runs_in_jvm(id, &next->options) &&
                         next->starts[id] == applied.starts[id];
        if (was_running && !is_running[id])
            sources[id]->stop(jni);
    }
    if (!prepare(jni, &next->options, &err))
        log_warning("%s (the recording goes on without it)", err.text);
    for (int id = 0; id < SOURCE_COUNT; id++) {
        if (!runs_in_jvm(id, &next->options)) {
            if (is_running[id])
                sources[id]->stop(jni);
        } else if (!is_running[id]) {
            sources[id]->start(jni, &next->options);
        } else if (sources[id]->change && differs(id, &next->options, &applied.options)) {
            sources[id]->change(jni, &next->options);
        }
    }
}

void jvm_switch_apply(JNIEnv *jni) {
    pthread_mutex_lock(&applying);
    pthread_mutex_lock(&lock);
    while (applied.version != wanted.version) {
        struct state next = wanted;
        pthread_mutex_unlock(&lock);
        move_to(jni, &next);
        pthread_mutex_lock(&lock);
        applied = next;
    }
    pthread_mutex_unlock(&lock);
    pthread_mutex_unlock(&applying);
}

void jvm_switch_want(const struct options *combined) {
    combined = combined ? combined : &all_off;
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (sources[id]->set)
            sources[id]->set(combined);
    pthread_mutex_lock(&lock);
    for (int id = 0; id < SOURCE_COUNT; id++) {
        bool was_on = runs_in_jvm(id, &wanted.options), is_on = runs_in_jvm(id, combined);
        wanted.starts[id] += is_on && !was_on;
        wanted.version += (is_on || was_on) && differs(id, combined, &wanted.options);
    }
    wanted.options = *combined;
    pthread_mutex_unlock(&lock);
}

bool jvm_switch_is_pending(void) {
    pthread_mutex_lock(&lock);
    bool is_pending = applied.version != wanted.version;
    pthread_mutex_unlock(&lock);
    return is_pending;
}

bool jvm_switch_is_worth_waiting_for(void) {
    pthread_mutex_lock(&lock);
    bool is_worth_it =
        applied.version != wanted.version &&
        (jvm_switch_is_required(&applied.options) || jvm_switch_is_required(&wanted.options));
    pthread_mutex_unlock(&lock);
    return is_worth_it;
}

uint64_t jvm_switch_options(void) {
    uint64_t set = 0;
    for (int id = 0; id < SOURCE_COUNT; id++)
        set |= sources[id]->start ? sources[id]->switches | sources[id]->parameters : 0;
    return set;
}

bool jvm_switch_is_needed(const struct options *options) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (runs_in_jvm(id, options))
            return true;
    return false;
}

bool jvm_switch_is_required(const struct options *options) {
    for (int id = 0; id < SOURCE_COUNT; id++)
        if (runs_in_jvm(id, options) && !is_optional(id, options))
            return true;
    return false;
}
