/* The C API's functions that control the recording, and sampler_error. */
#include "agent/api/first_copy.h"
#include "agent/api/last_error.h"
#include "agent/api/recording_control.h"
#include "agent/symbols/loaded_library.h"
#include "include/sampler.h"
#include <dlfcn.h>

static _Thread_local struct error last_error;

int last_error_set(int code, const struct error *err) {
    last_error = *err;
    return code;
}

const char *sampler_error(void) {
    FORWARD(error());
    return last_error.text;
}

static JavaVM *find_jvm(void) {
    typedef jint lister(JavaVM **, jsize, jsize *);
    void *library = loaded_library_named("libjvm.so");
    lister *list = library ? (lister *)dlsym(library, "JNI_GetCreatedJavaVMs") : NULL;
    JavaVM *java_vm = NULL;
    jsize count = 0;
    return list && list(&java_vm, 1, &count) == JNI_OK && count > 0 ? java_vm : NULL;
}

static int control_or_set_error(enum control_verb verb, const char *argument) {
    struct error err;
    JavaVM *java_vm = find_jvm();
    int code = java_vm ? recording_control_run(java_vm, verb, argument ? argument : "", &err)
                       : SAMPLER_BAD_STATE;
    if (!java_vm)
        error_set(&err, "this process has no JVM; create one first");
    return code == SAMPLER_OK ? code : last_error_set(code, &err);
}

int sampler_start(const char *options) {
    FORWARD(start(options));
    return control_or_set_error(VERB_START, options);
}

int sampler_set(const char *options) {
    FORWARD(set(options));
    return control_or_set_error(VERB_SET, options);
}

int sampler_dump(const char *path) {
    FORWARD(dump(path));
    return control_or_set_error(VERB_DUMP, path);
}

int sampler_stop(void) {
    FORWARD(stop());
    return control_or_set_error(VERB_STOP, "");
}
