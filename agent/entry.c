/* The entry points through which the JVM loads the agent. */
#include "agent/api/first_copy.h"
#include "agent/api/java.h"
#include "agent/base/log.h"
#include "agent/control/bootstrap.h"
#include "agent/symbols/real_time.h"
#include "agent/unwind/unwind_rule.h"
#include <jvmti.h>

typedef jint JNICALL entry_point(JavaVM *java_vm, char *text, void *reserved);

/* These need the dynamic linker's lock, which later on a stuck thread could hold. */
__attribute__((constructor)) static void on_library_load(void) {
    real_time_bind();
    unwind_rule_prepare();
    if (bootstrap_find_in_first_copy("sampler_version"))
        first_copy_find(bootstrap_find_in_first_copy);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *text, void *reserved) {
    entry_point *first = (entry_point *)bootstrap_find_in_first_copy(__func__);
    if (first)
        return first(java_vm, text, reserved);
    bootstrap_on_load(java_vm, text, java_bind);
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *java_vm, char *text, void *reserved) {
    entry_point *first = (entry_point *)bootstrap_find_in_first_copy(__func__);
    if (first)
        return first(java_vm, text, reserved);
    struct error err;
    enum attach_result result = bootstrap_attach(java_vm, text, java_bind, &err);
    if (result != ATTACH_DONE)
        log_warning("%s", err.text);
    return (jint)result;
}
