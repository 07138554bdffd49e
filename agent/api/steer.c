#include "agent/api/steer.h"

#include "agent/background.h"
#include "agent/entry.h"
#include "agent/hotspot/jvm.h"
#include "agent/recording.h"
#include "include/sampler.h"

struct start {
    JavaVM *java_vm;
    const char *options;
    struct error *err;
    enum attach_result result;
};

/* The caller may be a virtual thread, or none of the JVM's. */
static void *start_on_own_thread(void *argument) {
    struct start *start = argument;
    jvm.vm = start->java_vm;
    if (!jvm_attach_or_refuse("sampler-start", start->err))
        return NULL;
    start->result = entry_attach(start->java_vm, start->options, start->err);
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return NULL;
}

static int start(JavaVM *java_vm, const char *options, struct error *err) {
    struct start start = {java_vm, options, err, ATTACH_NOT_STARTED};
    pthread_t thread;
    if (background_start(&thread, "sampler-start", start_on_own_thread, &start, err))
        pthread_join(thread, NULL);
    return start.result == ATTACH_DONE          ? SAMPLER_OK
           : start.result == ATTACH_BAD_OPTIONS ? SAMPLER_BAD_ARGUMENT
                                                : SAMPLER_BAD_STATE;
}

static int set(const char *text, struct error *err) {
    struct options trial;
    options_init(&trial);
    return !options_change(&trial, text, err) ? SAMPLER_BAD_ARGUMENT
           : recording_change(text, err)      ? SAMPLER_OK
                                              : SAMPLER_BAD_STATE;
}

int steer(JavaVM *java_vm, enum steer_verb verb, const char *argument, struct error *err) {
    bool has_ring = false;
    if (verb == STEER_START)
        return start(java_vm, argument, err);
    if (verb == STEER_SET)
        return set(argument, err);
    if (verb == STEER_DUMP ? recording_save(argument, &has_ring, err) : recording_stop(err))
        return SAMPLER_OK;
    return has_ring ? SAMPLER_BAD_FILE : SAMPLER_BAD_STATE;
}
