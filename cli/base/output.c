#include "cli/base/output.h"

#include "cli/base/output_path.h"
#include "cli/base/temporary.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The temporary file's name (or empty), and the target that it will replace. They are global so
 * that a signal handler can remove the file. */
static char draft[32];
static struct output_path target = {.folder = -1};

static void remove_draft_and_die(int number) {
    unlinkat(target.folder, draft, 0);
    raise(number);
}

static void guard_draft(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = remove_draft_and_die, .sa_flags = SA_RESETHAND}, old;
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    signal(SIGXFSZ, SIG_IGN); /* A write past the size limit then fails instead of killing us. */
}

static bool look_up(const char *input, struct stat *status) {
    return (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, status) : stat(input, status)) == 0;
}

static bool is_an_input(const struct stat *output, char *const *inputs, size_t count) {
    struct stat input;
    for (size_t i = 0; S_ISREG(output->st_mode) && i < count; i++)
        if (look_up(inputs[i], &input) && input.st_dev == output->st_dev &&
            input.st_ino == output->st_ino)
            return true;
    return false;
}

/* Creates the temporary file in the target's folder, because rename does not cross file systems. */
static int open_draft(void) {
    if (target.exists && faccessat(target.folder, target.name, W_OK, 0) != 0)
        return -1;
    bool keeps_mode = target.exists && target.status.st_uid == geteuid();
    mode_t mode = keeps_mode ? target.status.st_mode & 0777 : 0666;
    snprintf(draft, sizeof draft, ".sampler-%016" PRIx64, temporary_random());
    guard_draft();
    int fd = openat(target.folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0)
        draft[0] = '\0';
    else if (keeps_mode)
        fchmod(fd, mode);
    return fd;
}

/* For a device, a FIFO or /dev/fd/N. Does not follow a link that has replaced the name since we
 * resolved it. */
static int open_in_place(void) {
    return openat(target.folder, target.name,
                  O_WRONLY | O_CLOEXEC | O_NOCTTY | (target.is_descriptor ? O_APPEND : O_NOFOLLOW));
}

static bool open_target(struct output *output, struct error *err) {
    static char room[1 << 18];
    output->is_draft = !target.exists || (S_ISREG(target.status.st_mode) && !target.is_descriptor);
    int fd = output->is_draft ? open_draft() : open_in_place();
    output->stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (output->stream && output->is_draft)
        setvbuf(output->stream, room, _IOFBF, sizeof room);
    if (output->stream)
        return true;
    output_path_error(output->name, err);
    if (fd >= 0)
        close(fd);
    return false;
}

bool output_open(struct output *output, const char *path, char *const *inputs, size_t input_count,
                 struct error *err) {
    bool standard = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    *output = (struct output){.name = standard ? "standard output" : path};
    if (standard)
        target.exists = fstat(STDOUT_FILENO, &target.status) == 0;
    else if (!output_path_resolve(&target, path, err))
        return false;
    if (target.exists && is_an_input(&target.status, inputs, input_count))
        error_set(err, "%s: is also an input, and would be overwritten; write elsewhere",
                  output->name);
    else if (standard)
        output->stream = stdout;
    else
        open_target(output, err);
    if (!output->stream)
        output_abandon(output);
    return output->stream != NULL;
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
    if (!error && output->is_draft &&
        renameat(target.folder, draft, target.folder, target.name) != 0)
        error = errno;
    if (!error)
        draft[0] = '\0';
    output_abandon(output);
    return !error || error_set(err, "%s: cannot write: %s; %s, or write elsewhere", output->name,
                               strerror(error),
                               error == EPIPE ? "let its reader read to the end" : "make room");
}

void output_abandon(struct output *output) {
    if (output->stream)
        close_stream(output);
    if (draft[0])
        unlinkat(target.folder, draft, 0);
    draft[0] = '\0';
    if (target.folder >= 0)
        close(target.folder);
    target.folder = -1;
    output->is_draft = false;
}
