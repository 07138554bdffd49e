#include "cli/attach/listener.h"

#include "cli/attach/process_fs.h"
#include "cli/attach/readiness.h"
#include "cli/base/clock.h"
#include "cli/base/interrupt.h"
#include "common/ascii.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 10 };

struct attach_attempt {
    struct process *process;
    char socket[48], trigger[48];
    const char *trigger_name; /* Without its folder. */
    int folder, lock;
};

static bool wait_a_little(int64_t since) {
    return !interrupt_is_due(since) && clock_wait(since, TIMEOUT_SECONDS * SECOND);
}

static bool refuse_socket(const struct attach_attempt *attempt, struct error *err) {
    if (errno == EPERM)
        return error_set(err, "%s is not its own socket; remove that file", attempt->socket);
    return error_set(err, "cannot connect to %s: %s; check that jcmd can attach", attempt->socket,
                     strerror(errno));
}

/* The JVM looks for the trigger in its working folder first. If another user owns a file of that
 * name there, the JVM prints a thread dump instead of listening. */
static bool check_working_folder(const struct attach_attempt *attempt, struct error *err) {
    struct stat status;
    int fd = process_fs_find(attempt->process, attempt->trigger_name);
    bool is_foreign = fd >= 0 && fstat(fd, &status) == 0 && status.st_uid != attempt->process->uid;
    if (fd >= 0)
        close(fd);
    return !is_foreign ||
           error_set(err, "%s in its working folder is another user's; remove that file",
                     attempt->trigger_name);
}

/* Creates the trigger file, or opens the one that another tool has made. Never writes to an
 * existing file. */
static bool make_trigger(struct attach_attempt *attempt, struct error *err) {
    struct stat status;
    attempt->folder = process_fs_find(attempt->process, JVM_FOLDER);
    if (attempt->folder >= 0 && process_assume_user(attempt->process)) {
        attempt->lock = openat(attempt->folder, attempt->trigger_name,
                               O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        process_restore_user();
    }
    if (attempt->lock >= 0)
        return true;
    if (errno != EEXIST)
        return error_set(err,
                         "cannot write to its " JVM_FOLDER ": %s, so it cannot make its attach "
                         "socket; give it a writable " JVM_FOLDER ", or start it with "
                         "-agentpath:/path/to/libsampler.so=start=off,control=FOLDER",
                         strerror(errno));
    bool exists =
        fstatat(attempt->folder, attempt->trigger_name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (exists && S_ISREG(status.st_mode) && status.st_uid == attempt->process->uid)
        attempt->lock = process_fs_open(attempt->process, attempt->trigger);
    return attempt->lock >= 0 || !exists ||
           error_set(err, "%s is in the way, and not its user's file; remove it", attempt->trigger);
}

static void remove_trigger(const struct attach_attempt *attempt) {
    if (process_assume_user(attempt->process)) {
        unlinkat(attempt->folder, attempt->trigger_name, 0);
        process_restore_user();
    }
}

/* A second SIGQUIT would print a thread dump, so tools take turns: each locks the trigger file, and
 * removes it when done. Returns false if the file has been removed meanwhile, or the wait ends. */
static bool lock_trigger(const struct attach_attempt *attempt, int64_t since) {
    struct stat status;
    while (attempt->lock >= 0 && flock(attempt->lock, LOCK_EX | LOCK_NB) != 0 &&
           errno == EWOULDBLOCK)
        if (!wait_a_little(since))
            return false;
    return attempt->lock >= 0 && fstat(attempt->lock, &status) == 0 && status.st_nlink > 0;
}

static bool is_absent(int connection) {
    return connection < 0 && (errno == ENOENT || errno == ECONNREFUSED);
}

static int signal_and_wait(struct attach_attempt *attempt, struct error *err) {
    struct process *process = attempt->process;
    int connection = process_fs_connect(process, attempt->socket);
    bool signalled = is_absent(connection) && process_refresh(process) && process->catches_quit &&
                     kill(process->pid, SIGQUIT) == 0;
    for (int64_t since = clock_now();
         signalled && process_refresh(process) &&
         is_absent(connection = process_fs_connect(process, attempt->socket));) {
        if (wait_a_little(since))
            continue;
        /* Leave the trigger: without it, a signal that the JVM handles late prints a thread
         * dump. */
        error_set(err,
                  "%s its attach socket %s %d s; it may be frozen, in a long pause, or out of "
                  "threads or disk, so try again later",
                  interrupt_is_due(since) ? "interrupted; it had not opened" : "did not open",
                  interrupt_is_due(since) ? "after" : "within",
                  (int)((clock_now() - since) / SECOND));
        return -1;
    }
    if (connection < 0)
        refuse_socket(attempt, err);
    remove_trigger(attempt);
    return connection;
}

static int attempt_once(struct attach_attempt *attempt, int64_t since, bool *again,
                        struct error *err) {
    attempt->folder = attempt->lock = -1;
    int connection = -1;
    *again = false;
    if (make_trigger(attempt, err)) {
        *again = !lock_trigger(attempt, since);
        if (!*again)
            connection = signal_and_wait(attempt, err);
    }
    if (attempt->lock >= 0)
        close(attempt->lock);
    if (attempt->folder >= 0)
        close(attempt->folder);
    return connection;
}

int listener_connect(struct process *process, const struct mappings *mappings, struct error *err) {
    struct attach_attempt attempt = {.process = process};
    snprintf(attempt.socket, sizeof attempt.socket, JVM_FOLDER "/.java_pid%d", process->inner_pid);
    snprintf(attempt.trigger, sizeof attempt.trigger, JVM_FOLDER "/.attach_pid%d",
             process->inner_pid);
    attempt.trigger_name = attempt.trigger + sizeof JVM_FOLDER;

    int connection = process_fs_connect(process, attempt.socket);
    if (!is_absent(connection)) {
        if (connection < 0)
            refuse_socket(&attempt, err);
        return connection;
    }
    bool again =
        readiness_check_sigquit(process, mappings, err) && check_working_folder(&attempt, err);
    for (int64_t since = clock_now(); again;) {
        connection = attempt_once(&attempt, since, &again, err);
        if (again && !wait_a_little(since))
            again =
                error_set(err, "another tool is attaching, and gets no answer; try again later");
    }
    return connection;
}

/* The first line is the listener's own status. The agent's return code follows: alone in Java 8,
 * and as "return code: N" later. Since Java 21 the status is 0 even if the library was not
 * loaded. */
static void parse_reply(const char *text, struct load_reply *reply) {
    char *rest;
    long status = strtol(text, &rest, 10);
    rest += strspn(rest, ASCII_SPACES);
    const char *code = ascii_after(rest, "return code: ");
    code = code ? code : rest;
    *reply =
        (struct load_reply){.was_called = status == 0 && (ascii_is_digit(*code) || *code == '-'),
                            .code = strtol(code, NULL, 10)};
    size_t size = (size_t)snprintf(reply->text, sizeof reply->text, "%s", rest);
    for (char *at = reply->text; (at = strchr(at, '\n'));)
        *at = (size_t)(at - reply->text) + 1 == size ? '\0' : ' ';
}

bool listener_load(int connection, const char *library, const char *options,
                   struct load_reply *reply, struct error *err) {
    enum { ARGUMENT_MAX = 1024 };
    if (strlen(library) > ARGUMENT_MAX)
        return error_set(
            err, "%.100s...: a JVM takes paths of up to %d bytes; install sampler elsewhere",
            library, ARGUMENT_MAX);
    /* The version, the command, and three arguments; "true" says that the path is absolute. */
    char text[4 * ARGUMENT_MAX];
    int size = snprintf(text, sizeof text, "1%cload%c%s%ctrue%c%s", 0, 0, library, 0, 0, options);
    ssize_t count = send(connection, text, (size_t)size + 1, MSG_NOSIGNAL);
    size_t received = 0;
    int64_t since = clock_now();
    if (count > 0 &&
        !interrupt_await_input(connection, since, since + SOCKET_TIMEOUT_SECONDS * SECOND))
        count = -1;
    while (count > 0 && received < sizeof text - 1 &&
           (count = recv(connection, text + received, sizeof text - 1 - received, 0)) > 0)
        received += (size_t)count;
    text[received] = '\0';
    if (count < 0 && errno == EINTR)
        return error_set(err, "interrupted; it had not answered, and loads the agent, idle, when "
                              "it goes on");
    if (count < 0 && errno == EAGAIN)
        return error_set(
            err, "did not answer within %d s; it may be in a long pause, so try again later",
            (int)((clock_now() - since) / SECOND));
    if (!received)
        return error_set(err, "hung up without an answer, as it does if it ends or if our group "
                              "is not its own; run sampler with its user and group, or as root");
    parse_reply(text, reply);
    return true;
}
