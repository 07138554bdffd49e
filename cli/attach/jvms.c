#include "cli/attach/jvms.h"

#include "cli/attach/launch.h"
#include "cli/attach/perfdata.h"
#include "cli/attach/readiness.h"
#include "cli/base/name.h"
#include "common/ascii.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void read_name(const struct process *process, const struct mappings *mappings,
                      struct jvm_name *name) {
    struct buffer perfdata = {0};
    struct launch launch = {0};
    const char *command = perfdata_read(process, mappings, &perfdata)
                              ? perfdata_text(&perfdata, "sun.rt.javaCommand")
                              : NULL;
    if (command && *command) {
        snprintf(launch.main, sizeof launch.main, "%s", command);
        command = name_of_main(launch.main);
    } else {
        launch_read(process, &launch);
        command = strrchr(launch.main, '/') ? strrchr(launch.main, '/') + 1 : launch.main;
    }
    snprintf(name->text, sizeof name->text, "%.*s", (int)sizeof name->text - 1, command);
    name_clean(name->text);
    launch_free(&launch);
    buffer_free(&perfdata);
}

/* Whether the process has not run exec since its fork: PF_FORKNOEXEC, in the flags of its stat. */
static bool is_fork(const struct process *process) {
    enum { FIELDS_FROM_NAME_TO_FLAGS = 7, PF_FORKNOEXEC = 0x40 };
    struct buffer text = {0};
    const char *at = process_read(process, "stat", &text) ? strrchr((char *)text.data, ')') : NULL;
    for (int i = 0; at && i < FIELDS_FROM_NAME_TO_FLAGS; i++)
        at = strchr(at + 1, ' ');
    bool has_flag = at && strtoul(at, NULL, 10) & PF_FORKNOEXEC;
    buffer_free(&text);
    return has_flag;
}

/* A child that native code has forked keeps the JVM's name and mappings, and may start threads. But
 * it has none of the JVM's threads, and its hsperfdata file has its parent's pid. A launcher such
 * as jsvc, which forks and then creates a JVM, has both of its own. */
static bool is_copy_of_jvm(const struct process *process, const struct mappings *mappings) {
    const char *owner = strrchr(mappings->perfdata, '/');
    bool is_copy = owner ? strtol(owner + 1, NULL, 10) != process->inner_pid : is_fork(process);
    return is_copy && !readiness_has_jvm_threads(process);
}

bool jvms_identify(const struct process *process, struct jvm_name *name) {
    struct mappings mappings;
    /* Between fork and exec, a JVM's child also has libjvm.so mapped, but only one thread. */
    if (process->threads < 2 ||
        !(mappings_read(process, &mappings) ? mappings.jvm != 0
                                            : readiness_looks_like_jvm(process)) ||
        is_copy_of_jvm(process, &mappings))
        return false;
    read_name(process, &mappings, name);
    return true;
}

enum fit { FIT_NONE, FIT_PART, FIT_WHOLE };

/* `Shop` matches com.acme.Shop wholly, and so picks it even if com.acme.ShopTest runs too. */
static enum fit fit_of(const char *name, const char *typed) {
    const char *dot = strrchr(name, '.');
    if (strcmp(name, typed) == 0 || (dot && strcmp(dot + 1, typed) == 0))
        return FIT_WHOLE;
    return strcasestr(name, typed) ? FIT_PART : FIT_NONE;
}

/* Fails if several JVMs match, but sets *pid even then. */
static bool find_by_name(const char *typed, pid_t *pid, struct error *err) {
    DIR *listing = opendir("/proc");
    if (!listing)
        return error_set(err, "/proc: %s; mount it", strerror(errno));
    struct error all = {0};
    enum fit best = FIT_PART;
    size_t count = 0;
    for (struct process process; process_next(listing, &process); process_close(&process)) {
        struct jvm_name name;
        enum fit fit = jvms_identify(&process, &name) ? fit_of(name.text, typed) : FIT_NONE;
        if (fit < best)
            continue;
        count = fit > best ? 1 : count + 1;
        best = fit;
        *pid = process.pid;
        error_set(&all, "%s%s%d %s", count > 1 ? all.text : "", count > 1 ? ", " : "", *pid,
                  name.text);
    }
    closedir(listing);
    if (count > 1)
        return error_set(err, "%.100s: names %zu JVMs; give the pid of one: %s", typed, count,
                         all.text);
    return count || error_set(err, "%s: is in no JVM's name; sampler ps lists them", typed);
}

bool jvms_have_name(const char *typed) {
    pid_t pid = 0;
    find_by_name(typed, &pid, &(struct error){0});
    return pid != 0;
}

static bool is_name(const char *typed) { return typed[strspn(typed, ASCII_DIGITS ASCII_SPACES)]; }

bool jvms_match(const char *typed, const struct process *process, struct jvm_name *name) {
    if (is_name(typed))
        return jvms_identify(process, name) && fit_of(name->text, typed) != FIT_NONE;
    return strtol(typed, NULL, 10) == process->pid && jvms_identify(process, name);
}

bool jvms_pick(const char *typed, struct process *process, struct error *err) {
    if (!*typed)
        return error_set(err, "the PID is empty; sampler ps lists the JVMs");
    pid_t pid = 0;
    if (is_name(typed))
        return find_by_name(typed, &pid, err) && process_open(process, pid, err);
    char *end;
    long number = strtol(typed, &end, 10);
    if (number > INT_MAX || end[strspn(end, ASCII_SPACES)])
        return error_set(err, "%s: is not one pid; sampler ps lists the JVMs", typed);
    return process_open(process, (pid_t)number, err);
}
