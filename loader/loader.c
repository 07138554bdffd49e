/* HotSpot refuses to start with an agent if it may write a class-data archive, and `sampler run`
 * cannot know the flags of each JVM that a command starts. However, HotSpot treats an -Xrun
 * library as an agent only if the library has no JVM_OnLoad. This library exports JVM_OnLoad
 * only in a JVM that may write an archive, and there loads the agent as an attach would. In any
 * other JVM its Agent_OnLoad forwards to the agent's. */
#include "loader/loader.h"

#include "agent/calls/archive.h"
#include "agent/hotspot/layout.h"
#include "common/ascii.h"
#include "common/control.h"
#include <dlfcn.h>
#include <errno.h>
#include <jvmti.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define AGENT "libsampler.so"

typedef jint JNICALL entry_point(JavaVM *java_vm, char *text, void *reserved);

static char folder[PATH_MAX];
static bool is_hotspot;
static enum archive_use use;

/* Finds this library's folder and reads the JVM's flags. Runs before the JVM looks for
 * JVM_OnLoad. */
__attribute__((constructor)) static void inspect_jvm(void) {
    struct error unused;
    Dl_info self;
    const char *name = dladdr(folder, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (name)
        snprintf(folder, sizeof folder, "%.*s", (int)(name - self.dli_fname), self.dli_fname);
    void *jvm = dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD);
    void *inside = dlsym(jvm ? jvm : RTLD_DEFAULT, "JNI_CreateJavaVM");
    /* A failure is ignored: the flags may be readable even in a JVM that the agent cannot
     * sample. */
    if (inside)
        layout_load(inside, &unused);
    is_hotspot = vm.argument_count != 0;
    const char *mark = getenv(LOADER_ARCHIVE_MARK);
    use = is_hotspot ? archive_use() : ARCHIVE_NONE;
    if (mark && use != ARCHIVE_NONE)
        mkdir(mark, S_IRWXU);
}

/* Loads the agent and returns its function of that name. On failure, warns and returns NULL. */
static entry_point *find_in_agent(const char *name) {
    char path[PATH_MAX + sizeof AGENT];
    const char *end = strrchr(folder, '/');
    snprintf(path, sizeof path, "%.*s/" AGENT, end ? (int)(end - folder) : 0, folder);
    void *agent = dlopen(path, RTLD_LAZY);
    entry_point *entry = agent ? (entry_point *)dlsym(agent, name) : NULL;
    if (!entry)
        fprintf(stderr, "sampler: warning: %s (the JVM runs without the profiler)\n", dlerror());
    return entry;
}

/* Removes this library's folder from the boot library path again, because applications may
 * expect that property to name a single folder. */
static void restore_boot_path(JavaVM *java_vm) {
    jvmtiEnv *ti;
    char *path = NULL;
    if ((*java_vm)->GetEnv(java_vm, (void **)&ti, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    (*ti)->GetSystemProperty(ti, LOADER_PATH_PROPERTY, &path);
    size_t size = strlen(folder);
    for (char *at = path; at && (at = strchr(at, ':')) != NULL; at++) {
        const char *rest = strncmp(at + 1, folder, size) == 0 ? at + 1 + size : NULL;
        if (!rest || (*rest && *rest != ':'))
            continue;
        memmove(at, rest, strlen(rest) + 1);
        (*ti)->SetSystemProperty(ti, LOADER_PATH_PROPERTY, path);
        break;
    }
    (*ti)->Deallocate(ti, (unsigned char *)path);
    (*ti)->DisposeEnvironment(ti);
}

/* If the command has its own -agentpath for sampler, those options must win over ours. Before
 * JDK 21 this library is loaded after all agents, so they are passed to the agent once more. */
static void repeat_own_options(JavaVM *java_vm, entry_point *load) {
    if (!is_hotspot || !layout_has(vm.arguments) || !layout_has(vm.argument_count))
        return;
    char **arguments = *(char ***)vm.arguments;
    for (int i = 0; i < *(const int *)vm.argument_count; i++) {
        char *options = strchr(arguments[i], '=');
        size_t size = options ? (size_t)(options - arguments[i]) : 0;
        bool is_by_path = ascii_after(arguments[i], "-agentpath:") && size > strlen(AGENT) &&
                          ascii_after(options - strlen(AGENT), AGENT);
        if (options && (is_by_path || ascii_after(arguments[i], "-agentlib:sampler=")))
            load(java_vm, options + 1, NULL);
    }
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *java_vm, char *text, void *reserved) {
    bool is_late = dlopen(AGENT, RTLD_LAZY | RTLD_NOLOAD) != NULL;
    entry_point *load = find_in_agent("Agent_OnLoad");
    restore_boot_path(java_vm);
    jint result = load ? load(java_vm, text, reserved) : JNI_OK;
    if (load && is_late && result == JNI_OK)
        repeat_own_options(java_vm, load);
    return result;
}

struct attach {
    JavaVM *java_vm;
    entry_point *entry;
    char *options;
    sem_t is_attached;
};

/* The body of a new thread. The agent's entry point itself waits until the JVM has started. */
static void *attach_agent(void *argument) {
    struct attach *shared = argument;
    JavaVM *java_vm = shared->java_vm;
    entry_point *entry = shared->entry;
    char *options = shared->options;
    JNIEnv *jni;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, LOADER_NAME, NULL};
    jint result = (*java_vm)->AttachCurrentThreadAsDaemon(java_vm, (void **)&jni, &arguments);
    sem_post(&shared->is_attached);
    if (result == JNI_OK) {
        entry(java_vm, options, NULL);
        (*java_vm)->DetachCurrentThread(java_vm);
    }
    free(options);
    return NULL;
}

/* JVM_OnLoad. Runs on the main thread, at about the time when the JVM starts its attach
 * listener. */
static jint JNICALL load_by_attach(JavaVM *java_vm, char *text, void *reserved) {
    (void)reserved;
    if (use == ARCHIVE_ONLY)
        return JNI_OK;
    const char *given = text ? text : "", *once = ascii_after(given, CONTROL_ONCE);
    struct attach attach = {java_vm, find_in_agent("Agent_OnAttach"),
                            .options = strdup(once ? once : given)};
    pthread_t thread;
    sem_init(&attach.is_attached, 0, 0);
    if (attach.entry && attach.options && !pthread_create(&thread, NULL, attach_agent, &attach)) {
        pthread_detach(thread);
        while (sem_wait(&attach.is_attached) != 0 && errno == EINTR) {
        }
    } else {
        free(attach.options);
    }
    sem_destroy(&attach.is_attached);
    return JNI_OK;
}

/* For an indirect function, dlsym returns whatever the resolver returns, even NULL. That hides
 * JVM_OnLoad from a JVM that writes no archive. */
__attribute__((used)) static entry_point *resolve_on_load(void) {
    return use != ARCHIVE_NONE ? load_by_attach : NULL;
}

JNIEXPORT entry_point JVM_OnLoad __attribute__((ifunc("resolve_on_load")));
