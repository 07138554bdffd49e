#include "agent/api/steer.h"

#include "agent/entry.h"
#include "agent/hotspot/jvm.h"
#include "agent/recording.h"
#include "include/sampler.h"

struct start {
    const char *options;
    enum attach_result result;
};

static bool start_on_own_thread(JNIEnv *jni, void *argument, struct error *err) {
    (void)jni;
    struct start *start = argument;
    return (start->result = entry_attach(jvm.vm, start->options, err)) == ATTACH_DONE;
}

static int start(JavaVM *java_vm, const char *options, struct error *err) {
    struct start start = {options, ATTACH_NOT_STARTED};
    jvm.vm = java_vm;
    jvm_run(start_on_own_thread, &start, err);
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
