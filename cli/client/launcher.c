#include "cli/client/launcher.h"

#include "cli/attach/library.h"
#include "cli/base/clock.h"
#include "cli/base/temporary.h"
#include "cli/client/launched_jvm.h"
#include "cli/client/result.h"
#include "cli/client/target.h"
#include "common/control.h"
#include "common/map.h"
#include "loader/loader.h"
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The exit statuses that a shell would give. */
enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

#define VARIABLE "JAVA_TOOL_OPTIONS"

/* Each file's name starts with its JVM's pid. The time tells apart JVMs that had the same. */
#define FILE_PATTERN "%p-%t.jfr"

/* The loader makes this folder among the recordings if its JVM writes a class-data archive. */
#define ARCHIVE_MARK "/.archive"

/* The JVM splits the variable at spaces, and takes quotes as a shell does. */
static void put_option(struct buffer *value, const char *const *parts) {
    buffer_append_text(value, value->size ? " \"" : "\"");
    for (; *parts; parts++)
        for (const char *at = *parts; *at; at++)
            buffer_append_text(value, *at == '"' ? "\"'\"'\"" : (char[]){*at, '\0'});
    buffer_append_text(value, "\"");
}

static struct buffer read_variable(const char *name) {
    struct buffer value = {0};
    const char *text = getenv(name);
    if (text && *text)
        buffer_append_text(&value, text);
    return value;
}

/* Frees *value. */
static bool write_variable(const char *name, struct buffer *value) {
    buffer_append(value, "", 1);
    bool done = !value->failed && setenv(name, (const char *)value->data, 1) == 0;
    buffer_free(value);
    return done;
}

/* Sets `folder` to that of the loader library, and returns whether it can be used. LD_LIBRARY_PATH
 * cannot hold a folder with a colon. */
static bool find_loader(const char *agent, char folder[PATH_MAX]) {
    char file[2 * PATH_MAX];
    snprintf(folder, PATH_MAX, "%.*s" LOADER_NAME, (int)(strlen(agent) - strlen(LIBRARY_NAME)),
             agent);
    snprintf(file, sizeof file, "%s/lib" LOADER_NAME ".so", folder);
    return !strchr(folder, ':') && access(file, R_OK) == 0;
}

/* Other JVMs find the loader through LD_LIBRARY_PATH. HotSpot gets a property too, because a script
 * may replace that variable. */
static bool prepare_loader(const char *loader, const char *folder) {
    struct buffer path = read_variable("LD_LIBRARY_PATH"), mark = {0};
    buffer_append_text(&path, path.size ? ":" : "");
    buffer_append_text(&path, loader);
    if (!write_variable("LD_LIBRARY_PATH", &path))
        return false;
    buffer_append_text(&mark, folder);
    buffer_append_text(&mark, ARCHIVE_MARK);
    return write_variable(LOADER_ARCHIVE_MARK, &mark);
}

static bool set_variables(struct agent_options *options, const char *folder, struct error *err) {
    /* A JVM that cannot be sampled must not break the build. */
    char preset[sizeof options->needed + 32];
    snprintf(preset, sizeof preset, CONTROL_ONCE "quiet,onerror=warn,%s%s", options->needed,
             *options->needed ? "," : "");
    char agent[PATH_MAX], loader[PATH_MAX];
    if (!library_find_agent(agent, err) ||
        !agent_options_add_path(options, "file", folder, FILE_PATTERN, err))
        return false;
    bool has_loader = find_loader(agent, loader);
    if (!has_loader && strchr(agent, '='))
        return error_set(err, "%s: a JVM takes no = in an agent's path; move sampler", agent);
    struct buffer value = read_variable(VARIABLE);
    if (has_loader) {
        put_option(&value, (const char *[]){"-D" LOADER_PATH_PROPERTY "=", loader, NULL});
        put_option(&value, (const char *[]){"-Xrun" LOADER_NAME ":", preset, options->text, NULL});
    } else {
        put_option(&value,
                   (const char *[]){"-agentpath:", agent, "=", preset, options->text, NULL});
    }
    return (write_variable(VARIABLE, &value) && (!has_loader || prepare_loader(loader, folder))) ||
           error_set(err, "out of memory");
}

/* Returns whether the mark existed. */
static bool remove_archive_mark(const char *folder) {
    char mark[PATH_MAX + sizeof ARCHIVE_MARK];
    snprintf(mark, sizeof mark, "%s" ARCHIVE_MARK, folder);
    return rmdir(mark) == 0;
}

/* Returns the child's exit status. Forwards signals to it, except those from the terminal's keys,
 * which reach the child directly. */
static int wait_for_child(pid_t child, const sigset_t *signals) {
    for (int status;;) {
        siginfo_t signal;
        if (waitpid(child, &status, WNOHANG) == child)
            return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
            (signal.si_code != SI_KERNEL || signal.si_signo == SIGHUP))
            kill(child, signal.si_signo);
    }
}

/* Returns false if the command did not begin. The signals stay blocked, so that a second Ctrl-C
 * does not lose the result. */
static bool execute(char **command, int *status, struct error *err) {
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&signals, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    signal(SIGCHLD, SIG_DFL);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int cause = posix_spawnp(&child, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    *status = !cause            ? wait_for_child(child, &signals)
              : cause == ENOENT ? STATUS_NOT_FOUND
                                : STATUS_CANNOT_RUN;
    return !cause || error_set(err, "%s: cannot run it: %s; check its name and PATH", command[0],
                               strerror(cause));
}

/* Returns the number of files in the folder. If `pids` is given, adds the pid in each file's name
 * to it. Otherwise removes the files. */
static size_t scan_folder(const char *folder, struct map *pids) {
    size_t count = 0;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;) {
        if (entry->d_name[0] == '.')
            continue;
        count++;
        if (pids)
            map_put(pids, strtoull(entry->d_name, NULL, 10), 1);
        else
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return count;
}

/* Stops the JVM's recording if that writes into our folder. A matching pid is not enough: it may
 * have been reused, or belong to another namespace. */
static void stop_if_ours(struct target *target, const char *folder) {
    struct error err;
    size_t size = strlen(folder);
    if (!target_poll_status(target) || !target_is_recording(target) ||
        strncmp(target_value(target, "file"), folder, size) != 0 ||
        target_value(target, "file")[size] != '/')
        return;
    bool stopped = target_try_connect(target) && target_request(target, "stop", "", &err);
    if (!stopped && target_poll_status(target) && target_is_recording(target))
        fprintf(stderr, "sampler: warning: %d is still being sampled; use sampler stop %d\n",
                target->process.pid, target->process.pid);
}

/* Stops the recordings of JVMs that outlive the command. Returns the number of recordings. */
static size_t stop_survivors(const char *folder) {
    struct map pids = {0};
    size_t count = scan_folder(folder, &pids);
    DIR *listing = count ? opendir("/proc") : NULL;
    for (struct target target; listing && process_next(listing, &target.process);
         process_close(&target.process)) {
        target_init(&target);
        if (map_get(&pids, (uint64_t)target.process.inner_pid))
            stop_if_ours(&target, folder);
        target_release(&target);
    }
    if (listing)
        closedir(listing);
    map_free(&pids);
    return count;
}

/* A JVM that was still starting may have begun to record since the result was made. One that starts
 * later finds no folder, and runs unsampled. */
static void remove_folder(const char *folder) {
    int64_t since = clock_now();
    do {
        stop_survivors(folder);
        scan_folder(folder, NULL);
        remove_archive_mark(folder);
    } while (rmdir(folder) != 0 && errno == ENOTEMPTY && clock_wait(since, SECOND));
}

/* Keeps the recordings after a failure. The folder is renamed, so that a JVM that starts later does
 * not record into it. */
static bool keep_folder(const char *folder, const struct conversion *conversion,
                        struct error *err) {
    char kept[PATH_MAX + 8];
    snprintf(kept, sizeof kept, "%s-kept", folder);
    stop_survivors(folder);
    return result_report_saved(conversion, rename(folder, kept) == 0 ? kept : folder, err);
}

static bool explain_no_recording(char *const *command, struct error *err) {
    bool loads_agent = false;
    for (char *const *word = command; *word; word++)
        loads_agent |= strstr(*word, "-agentpath:") && strstr(*word, LIBRARY_NAME);
    if (loads_agent)
        return error_set(err,
                         "%s: no recording came, as the options of its own -agentpath win over "
                         "ours; leave that out, or read the file that it names with sampler report",
                         command[0]);
    if (!launched_jvm_check_default(err))
        return error_set(err, "%.100s: started no JVM that recorded for us. %s", command[0],
                         err->text);
    return error_set(err,
                     "%s: started no JVM that recorded for us. One that could not has said why "
                     "above; one that was running already, such as a build's daemon, needs sampler "
                     "record; and one with its own -agentpath obeys that",
                     command[0]);
}

static enum exit_status run_in(char *folder, char **command, struct agent_options *options,
                               struct conversion *conversion, bool *keeps_folder,
                               struct error *err) {
    int status = STATUS_FAILED;
    if (!launched_jvm_check(command[0], err) || !set_variables(options, folder, err) ||
        !execute(command, &status, err))
        return (enum exit_status)status;
    bool has_any = stop_survivors(folder) > 0;
    if (remove_archive_mark(folder) && !has_any) {
        fprintf(stderr,
                "sampler: warning: %s: there is no result, as its JVM only wrote a class-data "
                "archive, or ended before sampling began\n",
                command[0]);
        return (enum exit_status)status;
    }
    bool done = has_any ? result_write(conversion, folder, "a JVM's recording", err) ||
                              keep_folder(folder, conversion, err)
                        : explain_no_recording(command, err);
    *keeps_folder = has_any && !done;
    if (done)
        err->text[0] = '\0';
    return status || done ? (enum exit_status)status : STATUS_FAILED;
}

enum exit_status launcher_run(char **command, struct agent_options *options,
                              struct conversion *conversion, struct error *err) {
    char folder[PATH_MAX];
    if (!temporary_make_folder(folder)) {
        temporary_error(err);
        return STATUS_FAILED;
    }
    bool keeps_folder = false;
    enum exit_status status = run_in(folder, command, options, conversion, &keeps_folder, err);
    if (!keeps_folder)
        remove_folder(folder);
    return status;
}
