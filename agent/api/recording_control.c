#include "agent/api/recording_control.h"

#include "agent/api/java.h"
#include "agent/base/agent_thread.h"
#include "agent/control/bootstrap.h"
#include "agent/lifecycle/controller.h"
#include "include/sampler.h"

static int start(JavaVM *java_vm, const char *options, struct error *err) {
    enum attach_result result = bootstrap_attach(java_vm, options, java_bind, err);
    return result == ATTACH_DONE          ? SAMPLER_OK
           : result == ATTACH_BAD_OPTIONS ? SAMPLER_BAD_ARGUMENT
                                          : SAMPLER_BAD_STATE;
}

static int set(const char *text, struct error *err) {
    struct options trial;
    options_init(&trial);
    return !options_change(&trial, text, err)                   ? SAMPLER_BAD_ARGUMENT
           : controller_change(text, CONTROLLER_API_LIMIT, err) ? SAMPLER_OK
                                                                : SAMPLER_BAD_STATE;
}

static int run_verb(JavaVM *java_vm, enum control_verb verb, const char *argument,
                    struct error *err) {
    bool has_ring = false;
    if (verb == VERB_START)
        return start(java_vm, argument, err);
    if (verb == VERB_SET)
        return set(argument, err);
    if (verb == VERB_DUMP ? controller_save(argument, &has_ring, err)
                          : controller_stop(CONTROLLER_API_LIMIT, err))
        return SAMPLER_OK;
    return has_ring ? SAMPLER_BAD_FILE : SAMPLER_BAD_STATE;
}

struct call {
    JavaVM *java_vm;
    enum control_verb verb;
    const char *argument;
    struct error *err;
    int code;
};

static void *serve(void *argument) {
    struct call *call = argument;
    call->code = run_verb(call->java_vm, call->verb, call->argument, call->err);
    return NULL;
}

/* Runs on a new thread, since options take much stack and the caller may have little. If no thread
 * can be started, dump and stop, which need little, run on the caller's. */
int recording_control_run(JavaVM *java_vm, enum control_verb verb, const char *argument,
                          struct error *err) {
    struct call call = {java_vm, verb, argument, err, SAMPLER_BAD_STATE};
    pthread_t thread;
    if (agent_thread_start(&thread, TABLE_SHARED, "sampler-job", serve, &call, err))
        pthread_join(thread, NULL);
    else if (verb == VERB_DUMP || verb == VERB_STOP)
        serve(&call);
    return call.code;
}
