#include "agent/control/bootstrap.h"

#include "agent/base/log.h"
#include "agent/base/standard_error.h"
#include "agent/control/listener.h"
#include "agent/hotspot/java_call.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/lifecycle/controller.h"
#include "agent/lifecycle/defaults.h"
#include "agent/lifecycle/jvm_connection.h"
#include "agent/model/option_set.h"
#include "agent/symbols/loaded_library.h"
#include "common/ascii.h"
#include "common/control.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Two copies of the library tell each other apart by the address of this symbol. */
JNIEXPORT extern const char sampler_version[];
const char sampler_version[] = SAMPLER_VERSION;

/* An attach and calls of the APIs can come at the same time. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct options startup_options, default_options;
static bool is_loaded, is_loaded_at_startup, is_loaded_by_run, has_warned;
static pid_t own_pid;

/* The first copy is found by its SONAME, whatever its file is called. */
void *bootstrap_find_in_first_copy(const char *name) {
    void *first = loaded_library_named("libsampler.so");
    const char *version = first ? dlsym(first, "sampler_version") : NULL;
    return version && version != sampler_version ? dlsym(first, name) : NULL;
}

/* Unlike exit(), this lets the JVM remove its temporary files. From JDK 26, a JVM that halts waits
 * a minute for JVMTI's callbacks to return, and this runs in one. */
static void halt_jvm(JNIEnv *jni) {
    enum { FIRST_JAVA_TO_AWAIT_CALLBACKS = 26 };
    if (vm.java_version >= FIRST_JAVA_TO_AWAIT_CALLBACKS) {
        perf_counters_remove_file();
        return;
    }
    jclass type = (*jni)->FindClass(jni, "java/lang/Shutdown");
    java_call_static(jni, type, "halt", "(I)V", EXIT_FAILURE);
}

/* `jni` is NULL while the agent is being loaded. If Agent_OnLoad returned an error instead, the JVM
 * would add lines of its own to standard output. */
static void stop_jvm(JNIEnv *jni, const struct error *err) {
    log_warning("%s", err->text);
    listener_close();
    if (jni)
        halt_jvm(jni);
    _exit(EXIT_FAILURE);
}

/* With onerror=auto, only a mistake in an option that the user gave stops the JVM. */
static void fail_at_startup(JNIEnv *jni, const struct error *err, bool is_mistake) {
    is_mistake |= err->option && options_has(&startup_options, err->option);
    if (startup_options.onerror == ON_ERROR_EXIT ||
        (startup_options.onerror == ON_ERROR_AUTO && is_mistake))
        stop_jvm(jni, err);
    if (!has_warned)
        log_warning("%s (the JVM runs without the profiler)", err->text);
    has_warned = true;
}

/* Returns false only if the socket is essential: the user named its folder, or start=off leaves no
 * other way to start. */
static bool open_socket(const struct options *options, struct error *err) {
    if (!options->control[0] || listener_open(options->control, err))
        return true;
    return options->start && !options_has(options, "control");
}

/* The socket is opened even in a JVM that cannot be sampled, so that the tool can tell why. */
static void open_at_startup(JNIEnv *jni, bool may_record) {
    struct error err;
    const struct consumer own = {&startup_options, .socket = -1, .is_at_startup = true};
    struct options additions;
    if (is_loaded_by_run && option_set_parse_additions(&additions, NULL, CONTROL_OPTIONAL, &err))
        option_set_add(&startup_options, &additions, startup_options.given);
    if (!options_check(&startup_options, &err))
        fail_at_startup(jni, &err, true);
    else if (!open_socket(&startup_options, &err) ||
             (may_record && startup_options.start &&
              !(jvm_connection_complete(jni, &err) &&
                controller_subscribe(&own, CONTROLLER_API_LIMIT, &err))))
        fail_at_startup(jni, &err, false);
}

/* The recording begins only here, once the options of every -agentpath have been read. */
static void JNICALL on_vm_init(jvmtiEnv *ti, JNIEnv *jni, jthread thread) {
    (void)ti, (void)thread;
    jvm_connection_note_initialised();
    if (is_loaded_at_startup)
        open_at_startup(jni, true);
}

static void shut_down(void) {
    listener_close();
    controller_shut_down();
}

static void JNICALL on_vm_death(jvmtiEnv *ti, JNIEnv *jni) {
    (void)ti, (void)jni;
    shut_down();
}

/* Without JVMTI there is no VMDeath. The pid is checked because a forked child runs this too. */
static void on_process_exit(void) {
    if (getpid() == own_pid && !jvm_connection_has_events())
        shut_down();
}

static void load(JavaVM *java_vm, struct error *err) {
    if (!is_loaded) {
        own_pid = getpid();
        atexit(on_process_exit);
        standard_error_note();
        options_init(&startup_options);
        options_init(&default_options);
        defaults_set(&default_options);
    }
    is_loaded = true;
    jvm_connection_load(java_vm, on_vm_init, on_vm_death, err);
}

void bootstrap_on_load(JavaVM *java_vm, const char *text, java_client_binder *bind_api) {
    struct error err;
    java_clients_set_binder(bind_api);
    load(java_vm, &err);
    is_loaded_at_startup = true;
    const char *once = text ? ascii_after(text, CONTROL_ONCE) : NULL;
    is_loaded_by_run |= once != NULL;
    if (!options_parse(&startup_options, once ? once : text, &err) ||
        (!once && !options_parse(&default_options, text, &err)))
        stop_jvm(NULL, &err);
    defaults_set(&default_options);
    listener_close(); /* An earlier -agentpath may have opened one. */
    bool gets_init = jvm_connection_expect_init(startup_options.start);
    if (!jvm_connection_is_possible(&err))
        fail_at_startup(NULL, &err, false);
    if (!gets_init)
        open_at_startup(NULL, false);
}

/* With start=off, even a JVM that cannot be sampled gets its socket. */
static enum attach_result prepare(JavaVM *java_vm, const char *text, struct options *options,
                                  struct error *err) {
    load(java_vm, err);
    jvm_connection_note_initialised();
    if (!defaults_apply("start=on", text, options, err) || !options_check(options, err))
        return ATTACH_BAD_OPTIONS;
    if (options->start && !jvm_connection_is_possible(err))
        return ATTACH_UNKNOWN_JVM;
    if (!options->start && !options->control[0]) {
        error_set(err, "control=off: without a socket, nothing could start the recording; name a "
                       "folder with control=");
        return ATTACH_CONTROL_OFF;
    }
    if (!open_socket(options, err))
        return ATTACH_NO_SOCKET;
    if (!is_loaded_at_startup && options->control[0])
        defaults_set_control(options->control);
    return ATTACH_DONE;
}

/* By now the application may have any file as descriptor 2. If the agent is loaded only for the
 * tool, which shows the warnings itself, nothing needs to be written there. */
enum attach_result bootstrap_attach(JavaVM *java_vm, const char *text, java_client_binder *bind_api,
                                    struct error *err) {
    struct options options;
    const struct consumer own = {&options, .socket = -1};
    pthread_mutex_lock(&lock);
    bool was_loaded = is_loaded;
    java_clients_set_binder(bind_api);
    enum attach_result result = prepare(java_vm, text, &options, err);
    bool is_for_tool = result == ATTACH_DONE && !options.start;
    if (!is_for_tool || !was_loaded)
        standard_error_mute(is_for_tool);
    pthread_mutex_unlock(&lock);
    return result != ATTACH_DONE || !options.start ||
                   controller_subscribe(&own, CONTROLLER_API_LIMIT, err)
               ? result
               : ATTACH_NOT_STARTED;
}
