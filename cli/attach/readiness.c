#include "cli/attach/readiness.h"

#include "cli/attach/launch.h"
#include "cli/attach/perfdata.h"
#include "cli/base/clock.h"
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define START_TIMEOUT (3 * SECOND)
/* The time that we give a launcher or script to become a JVM, as in `java ... & sampler top $!`. */
#define LAUNCH_TIME SECOND

#define USE_AGENTPATH "or with -agentpath:/path/to/libsampler.so=start=off"

enum stage { STAGE_UNNAMED, STAGE_EARLY, STAGE_LATE, STAGE_STARTED };

/* The kernel keeps 15 bytes of a thread's name. From Java 26, the JVM fills them with the name's
 * start and end, joined by two dots. */
static bool is_named(const char *comm, const char *name) {
    enum { KEPT = 15, HEAD = 7, TAIL = 6 };
    char cut[KEPT + sizeof "\n"], ends[sizeof cut];
    snprintf(cut, sizeof cut, "%.*s\n", KEPT, name);
    snprintf(ends, sizeof ends, "%.*s..%.*s\n", HEAD, name, TAIL, name + strlen(name) - TAIL);
    return strcmp(comm, cut) == 0 || strcmp(comm, ends) == 0;
}

/* Infers how far start-up has come from the JVM's threads, which /proc lists in order of creation.
 * The last that HotSpot starts, by when agents can be loaded, is the periodic task thread. Where
 * that one starts early (Java 21), it is the notification thread. */
static enum stage stage_of(const struct process *process, bool *has_dispatcher) {
    enum { MAX_THREADS = 4096 };
    int fd = openat(process->proc, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    enum stage stage = STAGE_UNNAMED;
    struct buffer text = {0};
    const struct dirent *entry;
    for (int i = 0;
         listing && stage != STAGE_STARTED && i < MAX_THREADS && (entry = readdir(listing)); i++) {
        char path[NAME_MAX + 16];
        snprintf(path, sizeof path, "task/%s/comm", entry->d_name);
        const char *name = process_read(process, path, &text) ? (const char *)text.data : "";
        *has_dispatcher |= is_named(name, "Signal Dispatcher");
        if (is_named(name, "VM Thread"))
            stage = STAGE_EARLY;
        else if (is_named(name, "Service Thread"))
            stage = STAGE_LATE;
        else if (stage == STAGE_LATE && (is_named(name, "VM Periodic Task Thread") ||
                                         is_named(name, "Notification Thread")))
            stage = STAGE_STARTED;
    }
    buffer_free(&text);
    if (listing)
        closedir(listing);
    return stage;
}

bool readiness_has_jvm_threads(const struct process *process) {
    return stage_of(process, &(bool){false}) != STAGE_UNNAMED;
}

bool readiness_looks_like_jvm(const struct process *process) {
    struct buffer name = {0};
    bool is_java = process_read(process, "comm", &name) && strcmp((char *)name.data, "java\n") == 0;
    buffer_free(&name);
    return is_java || readiness_has_jvm_threads(process);
}

enum vm_flag readiness_flag(const struct process *process, const struct mappings *mappings,
                            const char *name, enum vm_flag preset) {
    enum vm_flag value = vm_flag_read(process, mappings, name);
    if (value == VM_FLAG_UNKNOWN) {
        struct launch launch;
        launch_read(process, &launch);
        value = launch_flag(&launch, name, preset);
        launch_free(&launch);
    }
    return value;
}

static bool has_started(const struct process *process, const struct mappings *mappings) {
    enum stage stage = stage_of(process, &(bool){false});
    /* Older builds of Java 8 do not name their threads. But all catch SIGQUIT only once they have
     * started. */
    if (stage == STAGE_UNNAMED)
        return mappings->is_java8 && process->threads > 2 &&
               (process->catches_quit ||
                readiness_flag(process, mappings, "ReduceSignalUsage", VM_FLAG_OFF) == VM_FLAG_ON);
    return stage == STAGE_STARTED ||
           (stage == STAGE_LATE && process_age(process) > START_TIMEOUT &&
            readiness_flag(process, mappings, "UseNotificationThread", VM_FLAG_ON) == VM_FLAG_OFF);
}

bool readiness_await(struct process *process, struct mappings *mappings, struct error *err) {
    for (int64_t since = clock_now();;) {
        bool readable = mappings_read(process, mappings);
        if (!process_refresh(process))
            return error_set(err, "has ended; sampler ps lists the JVMs");
        if (!readable)
            return error_set(err, "the system hides its memory map, as it does for a program with "
                                  "file capabilities; run sampler as root, with CAP_SYS_PTRACE");
        if (mappings->is_openj9)
            return error_set(err, "is an OpenJ9 JVM; sampler works with HotSpot only");
        if (mappings->jvm && has_started(process, mappings))
            return true;
        if (!mappings->jvm &&
            (process_age(process) > LAUNCH_TIME || !clock_wait(since, LAUNCH_TIME)))
            return error_set(err, "is not a JVM; sampler ps lists those that are");
        if (mappings->jvm && !clock_wait(since, START_TIMEOUT))
            return error_set(err, "is still starting; try again when it has, or start it with "
                                  "-agentpath to sample the start itself");
    }
}

/* Prefers hsperfdata: it has the effective value, whatever set the flag, and needs no special
 * rights. */
static enum vm_flag attach_is_disabled(const struct process *process,
                                       const struct mappings *mappings) {
    struct buffer perfdata = {0};
    const char *capabilities = perfdata_read(process, mappings, &perfdata)
                                   ? perfdata_text(&perfdata, "sun.rt.jvmCapabilities")
                                   : NULL;
    enum vm_flag value =
        !capabilities ? readiness_flag(process, mappings, "DisableAttachMechanism", VM_FLAG_OFF)
        : *capabilities == '1' ? VM_FLAG_OFF
                               : VM_FLAG_ON;
    buffer_free(&perfdata);
    return value;
}

bool readiness_check_sigquit(const struct process *process, const struct mappings *mappings,
                             struct error *err) {
    enum vm_flag disabled = attach_is_disabled(process, mappings);
    if (disabled == VM_FLAG_ON)
        return error_set(err, "attach is disabled by -XX:+DisableAttachMechanism; restart the JVM "
                              "without that flag, " USE_AGENTPATH);
    /* Without the JVM's Signal Dispatcher thread, any SIGQUIT handler belongs to a program that
     * embeds the JVM. */
    bool has_dispatcher = false;
    if (stage_of(process, &has_dispatcher) == STAGE_UNNAMED)
        has_dispatcher =
            readiness_flag(process, mappings, "ReduceSignalUsage", VM_FLAG_OFF) != VM_FLAG_ON;
    if (!process->catches_quit || !has_dispatcher)
        return error_set(err, "has no attach socket, and does not catch SIGQUIT, which would make "
                              "one (-Xrs does that); restart the JVM as it is, " USE_AGENTPATH);
    return disabled == VM_FLAG_OFF ||
           error_set(err,
                     "cannot tell whether -XX:+DisableAttachMechanism is set, with no hsperfdata "
                     "file, no right to read its memory, and options from a source that is gone; "
                     "run sampler as root, or first run: jcmd %d VM.version",
                     process->pid);
}
