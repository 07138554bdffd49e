#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file being written, or empty. It is global so that a signal can remove it. */
static char draft[PATH_MAX + 32];

static void remove_draft_and_die(int number) {
    unlink(draft);
    raise(number);
}

static void guard_draft(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = remove_draft_and_die, .sa_flags = SA_RESETHAND}, old;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* The write fails instead. */
}

static bool look_up(const char *path, int standard_fd, struct stat *status) {
    return (strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

static bool is_an_input(const struct stat *output, char *const *inputs, size_t count) {
    struct stat input;
    for (size_t i = 0; S_ISREG(output->st_mode) && i < count; i++)
        if (look_up(inputs[i], STDIN_FILENO, &input) && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return true;
    return false;
}

static mode_t default_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* The draft lies beside its target, because rename does not cross file systems. */
static FILE *open_draft(const char *target, mode_t mode) {
    const char *slash = strrchr(target, '/');
    int folder_size = slash ? (int)(slash - target) + 1 : 0;
    snprintf(draft, sizeof draft, "%.*s.sampler-XXXXXX", folder_size, target);
    guard_draft();
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        draft[0] = '\0';
        return NULL;
    }
    fchmod(fd, mode);
    FILE *stream = fdopen(fd, "w");
    if (!stream)
        close(fd);
    return stream;
}

/* Only a link that was checked is followed, not one that has taken the name since. */
static FILE *open_device(const char *path, bool is_link) {
    int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | (is_link ? 0 : O_NOFOLLOW));
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && !stream)
        close(fd);
    return stream;
}

bool output_open(struct output *output, const char *path, char *const *inputs, size_t input_count,
                 struct error *err) {
    bool standard = strcmp(path, "-") == 0;
    *output = (struct output){.name = standard ? "standard output" : path};
    struct stat status;
    bool is_link = !standard && lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    /* A user namespace shows /dev/stdout as a stranger's. */
    standard |= strcmp(path, "/dev/stdout") == 0;
    if (is_link && !standard && status.st_uid != geteuid() && status.st_uid != 0)
        return error_set(err, "%s: is another user's link; remove it, or write elsewhere", path);
    bool exists = look_up(path, STDOUT_FILENO, &status);
    if (exists && is_an_input(&status, inputs, input_count))
        return error_set(err, "%s: is also an input, and would be overwritten; write elsewhere",
                         output->name);
    if (standard) {
        output->stream = stdout;
    } else if (exists && !S_ISREG(status.st_mode)) {
        output->stream = open_device(path, is_link);
    } else if (!exists || access(path, W_OK) == 0) {
        output->target = exists && is_link ? realpath(path, NULL) : strdup(path);
        bool is_ours = exists && status.st_uid == geteuid();
        if (output->target)
            output->stream =
                open_draft(output->target, is_ours ? status.st_mode & 0777 : default_mode());
    }
    if (output->stream)
        return true;
    error_set(err, "%s: cannot write: %s; name a file in a folder that you can write to", path,
              strerror(errno));
    output_abandon(output);
    return false;
}

/* Returns 0, or the errno of a write that failed. */
static int close_stream(struct output *output) {
    FILE *stream = output->stream;
    int earlier = errno ? errno : EIO; /* A stream remembers that it failed, but not why. */
    int error = fflush(stream) != 0 ? errno : ferror(stream) ? earlier : 0;
    output->stream = NULL;
    if (stream != stdout && fclose(stream) != 0 && !error)
        error = errno;
    return error;
}

bool output_commit(struct output *output, struct error *err) {
    int error = close_stream(output);
    if (!error && output->target && rename(draft, output->target) != 0)
        error = errno;
    if (!error)
        draft[0] = '\0';
    output_abandon(output);
    return !error || error_set(err, "%s: cannot write: %s; make room, or write elsewhere",
                               output->name, strerror(error));
}

void output_abandon(struct output *output) {
    if (output->stream)
        close_stream(output);
    if (draft[0])
        unlink(draft);
    draft[0] = '\0';
    free(output->target);
    output->target = NULL;
}
