/* What the JVM calls: the library's entry point, and the JVMTI events. */
#include "agent/clock/census.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include "agent/recording.h"
#include "agent/symbols/stubs.h"
#include <stdlib.h>
#include <unistd.h>

static struct options options;

static void warn_and_go_on(const struct error *err) {
    log_warning("%s (the JVM runs without the profiler)", err->text);
}

/* Unlike exit(), this lets the JVM remove its temporary files. */
static void halt_jvm(JNIEnv *jni) {
    jclass type = (*jni)->FindClass(jni, "java/lang/Shutdown");
    jmethodID halt = type ? (*jni)->GetStaticMethodID(jni, type, "halt", "(I)V") : NULL;
    if (halt)
        (*jni)->CallStaticVoidMethod(jni, type, halt, EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

/* The recording begins only here, once every -agentpath has had its say. */
static void JNICALL on_vm_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)thread;
    struct error err;
    if (jvm_inspect(jni, &err) && recording_start(jni, &options, &err))
        return;
    if (options.onerror == ON_ERROR_WARN) {
        warn_and_go_on(&err);
        return;
    }
    log_warning("%s", err.text);
    halt_jvm(jni);
}

static void JNICALL on_vm_death(jvmtiEnv *ti, JNIEnv *jni) {
    (void)ti, (void)jni;
    recording_stop();
}

static void JNICALL on_thread_start(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti;
    census_java_thread_started(jni, thread);
}

static void JNICALL on_thread_end(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)jni, (void)thread;
    census_java_thread_ended();
}

static void JNICALL on_class_load(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)jni, (void)thread, (void)type;
}

static void JNICALL on_class_prepare(jvmtiEnv *ti, JNIEnv *jni, jthread thread, jclass type) {
    (void)ti, (void)jni, (void)thread;
    jvm_prepare_class(type);
}

static void JNICALL on_code_generated(jvmtiEnv *ti, const char *name, const void *start,
                                      jint size) {
    (void)ti;
    stubs_add(name, (uintptr_t)start, (size_t)size);
}

static bool connect_to(JavaVM *java_vm, struct error *err) {
    static const jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init,
        .VMDeath = on_vm_death,
        .ThreadStart = on_thread_start,
        .ThreadEnd = on_thread_end,
        .ClassLoad = on_class_load,
        .ClassPrepare = on_class_prepare,
        .DynamicCodeGenerated = on_code_generated,
    };
    if (!jvm_connect(java_vm, err))
        return false;
    (*jvm.ti)->SetEventCallbacks(jvm.ti, &callbacks, sizeof callbacks);
    jvm_set_event(JVMTI_EVENT_VM_INIT, true);
    jvm_set_event(JVMTI_EVENT_VM_DEATH, true);
    return true;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *text, void *reserved) {
    (void)reserved;
    bool is_first = !jvm.vm;
    if (is_first)
        options_init(&options);
    struct error err;
    bool parsed = options_parse(&options, text, &err);
    log_set_quiet(options.quiet);
    if (parsed && (!is_first || connect_to(java_vm, &err)))
        return JNI_OK;
    if (parsed && options.onerror == ON_ERROR_WARN) {
        warn_and_go_on(&err);
        return JNI_OK;
    }
    /* If we returned an error, the JVM would add lines of its own to standard output. */
    log_warning("%s", err.text);
    _exit(EXIT_FAILURE);
}
