/* What the JVM calls: the library's entry points, and the events of the JVM's own life. */
#include "agent/entry.h"

#include "agent/capture/rule.h"
#include "agent/control/listener.h"
#include "agent/defaults.h"
#include "agent/events.h"
#include "agent/hotspot/jvm.h"
#include "agent/log.h"
#include "agent/recording.h"
#include "common/ascii.h"
#include "common/control.h"
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { START_PATIENCE_MILLIS = 10000 };

/* By this a copy of the library knows another. */
JNIEXPORT extern const char sampler_version[];
const char sampler_version[] = SAMPLER_VERSION;

/* An attach can come while the JVM starts or exits. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct options loaded_with, lasting;
static bool is_loaded_at_startup, is_connected, is_inspected;

typedef jint JNICALL entry_point(JavaVM *java_vm, char *text, void *reserved);

/* The dynamic linker finds it by its SONAME, whatever its file is called. */
void *entry_in_earlier_copy(const char *name) {
    void *first = dlopen("libsampler.so", RTLD_LAZY | RTLD_NOLOAD);
    const char *version = first ? dlsym(first, "sampler_version") : NULL;
    return version && version != sampler_version ? dlsym(first, name) : NULL;
}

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

static bool inspect(JNIEnv *jni, struct error *err) {
    return is_inspected = is_inspected || jvm_inspect(jni, err);
}

/* Sampling can do without the socket, unless the user asked for one or is to start it there. */
static bool open_socket(const struct options *options, struct error *err) {
    if (!options->control[0] || listener_open(options->control, err))
        return true;
    return options->start && !options_has(options, "control");
}

static bool start(JNIEnv *jni, const struct options *options, bool is_at_startup,
                  struct error *err) {
    return !options->start ||
           recording_start(jni, &(struct recording_plan){options, is_at_startup, -1}, err);
}

/* The recording begins only here, once every -agentpath has had its say. */
static void JNICALL on_vm_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)thread;
    struct error err;
    pthread_mutex_lock(&lock);
    bool is_running = !is_loaded_at_startup ||
                      (inspect(jni, &err) && options_check(&loaded_with, &err) &&
                       open_socket(&loaded_with, &err) && start(jni, &loaded_with, true, &err));
    pthread_mutex_unlock(&lock);
    if (is_running)
        return;
    if (loaded_with.onerror == ON_ERROR_WARN) {
        warn_and_go_on(&err);
        return;
    }
    log_warning("%s", err.text);
    halt_jvm(jni);
}

static void JNICALL on_vm_death(jvmtiEnv *ti, JNIEnv *jni) {
    (void)ti, (void)jni;
    pthread_mutex_lock(&lock);
    listener_close();
    pthread_mutex_unlock(&lock);
    recording_shut_down();
}

static bool connect_to(JavaVM *java_vm, struct error *err) {
    if (!is_connected && jvm_connect(java_vm, err)) {
        events_connect(on_vm_init, on_vm_death);
        is_connected = true;
    }
    return is_connected;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *text, void *reserved) {
    entry_point *earlier = (entry_point *)entry_in_earlier_copy(__func__);
    if (earlier)
        return earlier(java_vm, text, reserved);
    if (!is_loaded_at_startup) {
        options_init(&loaded_with);
        options_init(&lasting);
    }
    is_loaded_at_startup = true;
    struct error err;
    const char *once = text ? ascii_after(text, CONTROL_ONCE) : NULL;
    bool parsed = options_parse(&loaded_with, once ? once : text, &err) &&
                  (once || options_parse(&lasting, text, &err));
    defaults_set(&lasting);
    if (parsed && connect_to(java_vm, &err))
        return JNI_OK;
    if (parsed && loaded_with.onerror == ON_ERROR_WARN) {
        warn_and_go_on(&err);
        return JNI_OK;
    }
    /* If we returned an error, the JVM would add lines of its own to standard output. */
    log_warning("%s", err.text);
    _exit(EXIT_FAILURE);
}

/* Before JDK 25, the JVM loads agents as soon as it answers at all. */
static bool await_live_phase(struct error *err) {
    jvmtiPhase phase = JVMTI_PHASE_PRIMORDIAL;
    for (int i = 0; i < START_PATIENCE_MILLIS; i++) {
        if ((*jvm.ti)->GetPhase(jvm.ti, &phase) || phase == JVMTI_PHASE_LIVE ||
            phase == JVMTI_PHASE_DEAD)
            break;
        poll(NULL, 0, 1);
    }
    return phase == JVMTI_PHASE_LIVE || error_set(err, "the JVM is starting or exiting; try again");
}

static enum attach_result attach(JavaVM *java_vm, const char *text, struct error *err) {
    struct options options;
    JNIEnv *jni = NULL;
    rule_load_library(); /* Its files may be removed after this call, even if that fails. */
    if (!is_connected) {
        options_init(&options);
        defaults_set(&options);
    }
    if (!defaults_apply("start=on", text, &options, err) || !options_check(&options, err))
        return ATTACH_BAD_OPTIONS;
    (*java_vm)->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_6);
    if (!connect_to(java_vm, err))
        return ATTACH_UNKNOWN_JVM;
    if (!await_live_phase(err))
        return ATTACH_NOT_STARTED;
    if (!inspect(jni, err))
        return ATTACH_UNKNOWN_JVM;
    if (!options.start && !options.control[0]) {
        error_set(err, "control=off: without a socket, nothing could start the recording; name a "
                       "folder with control=");
        return ATTACH_CONTROL_OFF;
    }
    if (!open_socket(&options, err))
        return ATTACH_NO_SOCKET;
    if (!is_loaded_at_startup && options.control[0])
        defaults_set_control(options.control);
    return start(jni, &options, false, err) ? ATTACH_DONE : ATTACH_NOT_STARTED;
}

enum attach_result entry_attach(JavaVM *java_vm, const char *text, struct error *err) {
    pthread_mutex_lock(&lock);
    enum attach_result result = attach(java_vm, text, err);
    pthread_mutex_unlock(&lock);
    return result;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *java_vm, char *text, void *reserved) {
    entry_point *earlier = (entry_point *)entry_in_earlier_copy(__func__);
    if (earlier)
        return earlier(java_vm, text, reserved);
    struct error err;
    enum attach_result result = entry_attach(java_vm, text, &err);
    if (result != ATTACH_DONE)
        log_warning("%s", err.text);
    return (jint)result;
}
