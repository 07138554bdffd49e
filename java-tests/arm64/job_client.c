/* Stands in on the host for a program of the guest: see job.h. A copy at PATH runs what the link
 * PATH.guest names. SAMPLER_GUEST_JOBS is the shared folder, and the standard output and error must
 * be files that the guest sees. It is linked statically, so that LD_PRELOAD is for the guest alone.
 */
#include "job.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLIS = 50, FAILED = 125 };

static int input;

static void send_input(struct job_input record) {
    if (write(input, &record, sizeof record) != sizeof record)
        _exit(FAILED);
}

static void send_signal(int signal) {
    send_input((struct job_input){INPUT_SIGNAL, (unsigned char)signal});
}

static void put_string(FILE *job, const char *text) { fwrite(text, 1, strlen(text) + 1, job); }

static const char *read_link(const char *link, const char *suffix) {
    static char path[PATH_MAX + sizeof ".guest"];
    char target[PATH_MAX] = "";
    if (readlink(link, target, sizeof target - 1) < 0)
        err(FAILED, "%s", link);
    snprintf(path, sizeof path, "%s%s", target, suffix);
    return path;
}

static void submit(const char *folder, char **arguments) {
    const char *draft = job_file(folder, getpid(), "draft");
    FILE *job = fopen(draft, "w");
    if (!job)
        err(FAILED, "%s", draft);
    put_string(job, read_link("/proc/self/cwd", ""));
    put_string(job, read_link("/proc/self/fd/1", ""));
    put_string(job, read_link("/proc/self/fd/2", ""));
    for (char **variable = environ; *variable; variable++)
        put_string(job, *variable);
    put_string(job, "");
    put_string(job, read_link(read_link("/proc/self/exe", ".guest"), ""));
    while (*arguments)
        put_string(job, *arguments++);
    if (fclose(job) || rename(draft, job_file(folder, getpid(), "job")))
        err(FAILED, "%s", draft);
}

/* Leaves a process that passes SIGKILL on when this one is gone. It is an orphan, since the harness
 * kills descendants too. */
static void kill_job_at_exit(void) {
    int ends[2];
    char unused;
    if (pipe(ends))
        err(FAILED, "pipe");
    if (fork() == 0) {
        close(ends[1]);
        if (fork() == 0 && setsid() > 0 && read(ends[0], &unused, 1) == 0)
            send_signal(SIGKILL);
        _exit(0);
    }
    wait(NULL);
}

static void forward_input(struct pollfd *source) {
    unsigned char bytes[PIPE_BUF];
    if (poll(source, 1, POLL_MILLIS) <= 0)
        return;
    ssize_t count = read(source->fd, bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; i++)
        send_input((struct job_input){INPUT_BYTE, bytes[i]});
    if (count <= 0) {
        send_input((struct job_input){INPUT_END, 0});
        source->fd = -1;
    }
}

int main(int count, char **arguments) {
    const char *folder = getenv("SAMPLER_GUEST_JOBS");
    if (!folder)
        errx(FAILED, "SAMPLER_GUEST_JOBS is not set; use ./build.sh arm64-system");
    const char *input_path = job_file(folder, getpid(), "input");
    const char *status_path = job_file(folder, getpid(), "status");
    input = open(input_path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, 0600);
    if (input < 0)
        err(FAILED, "%s", input_path);
    kill_job_at_exit();
    signal(SIGTERM, send_signal);
    signal(SIGINT, send_signal);
    submit(folder, arguments + 1);

    struct pollfd source = {.fd = STDIN_FILENO, .events = POLLIN};
    unsigned char status;
    for (int fd = -1; fd < 0 || read(fd, &status, 1) != 1;) {
        forward_input(&source);
        fd = fd < 0 ? open(status_path, O_RDONLY) : fd;
        if (access(folder, F_OK))
            errx(FAILED, "the emulated machine has stopped");
    }
    unlink(status_path);
    return status;
}
