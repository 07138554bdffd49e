/* HotSpot refuses to start with an agent if it may write a class-data archive, and `sampler run`
 * cannot know the flags of each JVM that a command starts. However, HotSpot treats an -Xrun
 * library as an agent only if the library has no JVM_OnLoad. In a JVM that may write an archive,
 * this library's JVM_OnLoad loads the agent as an attach would. From any other JVM it hides that
 * function, and its Agent_OnLoad forwards to the agent's. */
#include "loader/loader.h"

#include "agent/base/descriptor_table.h"
#include "agent/calls/archive.h"
#include "agent/hotspot/layout.h"
#include "agent/symbols/loaded_library.h"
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
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define AGENT "libsampler.so"

typedef jint JNICALL entry_point(JavaVM *java_vm, char *text, void *reserved);

static char folder[PATH_MAX];
static bool is_hotspot;
static enum archive_use use;

JNIEXPORT entry_point JVM_OnLoad;

/* Makes the symbol local, so that dlsym passes over it. An indirect function that resolves to NULL
 * would do on glibc, but musl has none. If this fails, the agent is still loaded, only later. */
static void hide_jvm_on_load(void) {
    struct link_map *self;
    void *handle = loaded_library_at(folder);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&self) != 0)
        return;
    ElfW(Sym) *symbol = loaded_library_table(self, DT_SYMTAB);
    const char *names = loaded_library_table(self, DT_STRTAB);
    while (strcmp(names + symbol->st_name, "JVM_OnLoad") != 0)
        symbol++;
    size_t page_size = (size_t)getpagesize();
    void *page = (void *)((uintptr_t)&symbol->st_info & ~(page_size - 1));
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    symbol->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    mprotect(page, page_size, PROT_READ);
}

/* Finds this library's folder and reads the JVM's flags. Runs before the JVM looks for
 * JVM_OnLoad. */
__attribute__((constructor)) static void inspect_jvm(void) {
    struct error unused;
    Dl_info self;
    const char *name = dladdr(folder, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (name)
        snprintf(folder, sizeof folder, "%.*s", (int)(name - self.dli_fname), self.dli_fname);
    void *jvm = loaded_library_named("libjvm.so");
    void *inside = dlsym(jvm ? jvm : RTLD_DEFAULT, "JNI_CreateJavaVM");
    /* A failure is ignored: the flags may be readable even in a JVM that the agent cannot
     * sample. */
    if (inside)
        layout_load(inside, &unused);
    is_hotspot = vm.argument_count != 0;
    const char *mark = getenv(LOADER_ARCHIVE_MARK);
    use = is_hotspot ? archive_use() : ARCHIVE_NONE;
    if (use == ARCHIVE_NONE)
        hide_jvm_on_load();
    else if (mark)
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
    bool is_late = loaded_library_named(AGENT) != NULL;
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

/* Runs on the main thread, at about the time when the JVM starts its attach
 * listener. */
JNIEXPORT jint JNICALL JVM_OnLoad(JavaVM *java_vm, char *text, void *reserved) {
    (void)reserved;
    if (use == ARCHIVE_ONLY)
        return JNI_OK;
    const char *given = text ? text : "", *once = ascii_after(given, CONTROL_ONCE);
    struct attach attach = {java_vm, find_in_agent("Agent_OnAttach"),
                            .options = strdup(once ? once : given)};
    pthread_t thread;
    sem_init(&attach.is_attached, 0, 0);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, AGENT_STACK_SIZE);
    if (attach.entry && attach.options &&
        !pthread_create(&thread, &attributes, attach_agent, &attach)) {
        pthread_detach(thread);
        while (sem_wait(&attach.is_attached) != 0 && errno == EINTR) {
        }
    } else {
        free(attach.options);
    }
    pthread_attr_destroy(&attributes);
    sem_destroy(&attach.is_attached);
    return JNI_OK;
}
