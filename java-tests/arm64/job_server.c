/* Runs the host's jobs in the emulated machine: see job.h. Its argument is the shared folder. It
 * ends when that is gone. */
#include "job.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLIS = 200, FAILED = 125, MOST_BYTES = 1 << 18, MOST_STRINGS = 1024 };

static char *next_string(char **cursor) {
    char *text = *cursor;
    *cursor += strlen(text) + 1;
    return text;
}

static void redirect(int fd, const char *path) {
    if (dup2(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), fd) < 0)
        err(FAILED, "%s", path);
}

static void execute(char *cursor, const char *end) {
    static char *variables[MOST_STRINGS + 1], *arguments[MOST_STRINGS + 1];
    const char *folder = next_string(&cursor);
    redirect(STDOUT_FILENO, next_string(&cursor));
    redirect(STDERR_FILENO, next_string(&cursor));
    for (size_t i = 0; *cursor && i < MOST_STRINGS; i++)
        variables[i] = next_string(&cursor);
    cursor++;
    arguments[0] = next_string(&cursor);
    for (size_t i = 1; cursor < end && i < MOST_STRINGS; i++)
        arguments[i] = next_string(&cursor);
    if (chdir(folder) == 0)
        execve(arguments[0], arguments, variables);
    err(FAILED, "%s in %s", arguments[0], folder);
}

/* Returns the other end of the command's standard input, or -1 if the pid is taken. */
static int start(pid_t pid, const char *path) {
    static char text[MOST_BYTES + 2];
    FILE *job = fopen(path, "re");
    int ends[2];
    if (!job || pipe2(ends, O_CLOEXEC))
        err(FAILED, "%s", path);
    size_t size = fread(text, 1, MOST_BYTES, job);
    fclose(job);
    unlink(path);
    struct clone_args wanted = {
        .exit_signal = SIGCHLD, .set_tid = (uintptr_t)&pid, .set_tid_size = 1};
    long child = syscall(SYS_clone3, &wanted, sizeof wanted);
    if (child == 0) {
        dup2(ends[0], STDIN_FILENO);
        execute(text, text + size);
    }
    close(ends[0]);
    return child < 0 ? -1 : ends[1];
}

static void forward_input(int input, pid_t pid, int sink) {
    for (struct job_input record; read(input, &record, sizeof record) == sizeof record;) {
        if (record.kind == INPUT_SIGNAL)
            kill(pid, record.value);
        else if (record.kind == INPUT_END || write(sink, &record.value, 1) != 1)
            close(sink);
    }
}

static void supervise(const char *folder, pid_t pid) {
    const char *input_path = job_file(folder, pid, "input");
    signal(SIGCHLD, SIG_DFL);
    int input = open(input_path, O_RDONLY | O_CLOEXEC), status = FAILED << 8;
    int sink = start(pid, job_file(folder, pid, "taken"));
    signal(SIGPIPE, SIG_IGN);
    struct pollfd ending = {(int)syscall(SYS_pidfd_open, pid, 0), POLLIN, 0};
    while (sink >= 0 && waitpid(pid, &status, WNOHANG) == 0) {
        forward_input(input, pid, sink);
        poll(&ending, 1, POLL_MILLIS);
    }
    unlink(input_path);
    FILE *result = fopen(job_file(folder, pid, "status"), "w");
    if (!result)
        exit(FAILED);
    fputc(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), result);
    exit(fclose(result));
}

int main(int count, char **arguments) {
    const char *folder = arguments[1];
    signal(SIGCHLD, SIG_IGN);
    for (DIR *jobs; (jobs = opendir(folder)) != NULL; poll(NULL, 0, POLL_MILLIS)) {
        for (const struct dirent *entry; (entry = readdir(jobs)) != NULL;) {
            char *kind;
            pid_t pid = (pid_t)strtol(entry->d_name, &kind, 10);
            if (strcmp(kind, ".job") == 0 &&
                rename(job_file(folder, pid, "job"), job_file(folder, pid, "taken")) == 0 &&
                fork() == 0)
                supervise(folder, pid);
        }
        closedir(jobs);
    }
    return 0;
}
