#include "cli/attach/process.h"

#include "cli/base/clock.h"
#include "common/ascii.h"
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Root's own ids, saved while it uses another user's. */
static struct {
    bool is_switched;
    gid_t gid, groups[PROCESS_GROUPS_MAX];
    int group_count;
} own;

bool process_assume_user(const struct process *process) {
    if (geteuid() != 0 || (process->uid == 0 && process->gid == getegid()))
        return true;
    own.gid = getegid();
    own.group_count = getgroups(PROCESS_GROUPS_MAX, own.groups);
    own.is_switched = own.group_count >= 0 && setgroups(process->group_count, process->groups) == 0;
    if (own.is_switched && setegid(process->gid) == 0 && seteuid(process->uid) == 0)
        return true;
    process_restore_user();
    return false;
}

void process_restore_user(void) {
    int cause = errno;
    if (own.is_switched && (seteuid(0) != 0 || setegid(own.gid) != 0 ||
                            setgroups((size_t)own.group_count, own.groups) != 0))
        abort(); /* The real id is still root's, so this cannot happen. */
    own.is_switched = false;
    errno = cause;
}

int process_entry(const struct process *process, const char *name, int flags) {
    int fd = openat(process->proc, name, flags | O_CLOEXEC);
    /* In a container, root often lacks CAP_SYS_PTRACE, and sees more as the process's own user. */
    if (fd < 0 && errno == EACCES && process_assume_user(process)) {
        fd = openat(process->proc, name, flags | O_CLOEXEC);
        process_restore_user();
    }
    return fd;
}

bool process_read_fd(int fd, struct buffer *text) {
    enum { STEP = 64 * KILOBYTE, MOST = 64 * MEGABYTE };
    buffer_clear(text);
    ssize_t count = -1;
    for (uint8_t *room; fd >= 0 && text->size < MOST && (room = buffer_reserve(text, STEP));) {
        *room = '\0';
        if ((count = read(fd, room, STEP)) <= 0)
            break;
        text->size += (size_t)count;
    }
    if (fd >= 0)
        close(fd);
    return count == 0;
}

bool process_read(const struct process *process, const char *name, struct buffer *text) {
    return process_read_fd(process_entry(process, name, O_RDONLY), text);
}

/* The text after a label in /proc/PID/status, or "". A process cannot fake a label with its name,
 * because the kernel escapes line breaks. */
static const char *field(const struct buffer *status, const char *label) {
    char key[24];
    snprintf(key, sizeof key, "\n%s:\t", label);
    const char *found = strstr((const char *)status->data, key);
    return found ? found + strlen(key) : "";
}

/* Parses up to `most` numbers from the line, and returns how many. */
static size_t numbers(const char *at, unsigned *all, size_t most) {
    size_t count = 0;
    for (char *end; count < most && ascii_is_digit(*at); at = end + strspn(end, " \t"))
        all[count++] = (unsigned)strtoul(at, &end, 10);
    return count;
}

bool process_refresh(struct process *process) {
    enum { EFFECTIVE = 1, MAX_NAMESPACES = 33 };
    struct buffer status = {0};
    unsigned uids[2] = {0}, gids[2] = {0}, pids[MAX_NAMESPACES];
    bool exists = process_read_fd(openat(process->proc, "status", O_RDONLY | O_CLOEXEC), &status) &&
                  numbers(field(&status, "Uid"), uids, 2) == 2 &&
                  numbers(field(&status, "Gid"), gids, 2) == 2;
    if (exists) {
        process->pid = (pid_t)strtol(field(&status, "Tgid"), NULL, 10);
        size_t depth = numbers(field(&status, "NStgid"), pids, MAX_NAMESPACES);
        process->inner_pid = depth ? (pid_t)pids[depth - 1] : process->pid;
        process->uid = uids[EFFECTIVE];
        process->gid = gids[EFFECTIVE];
        process->group_count =
            numbers(field(&status, "Groups"), process->groups, PROCESS_GROUPS_MAX);
        process->state = *field(&status, "State");
        process->threads = strtol(field(&status, "Threads"), NULL, 10);
        process->catches_quit = strtoull(field(&status, "SigCgt"), NULL, 16) >> (SIGQUIT - 1) & 1;
    }
    buffer_free(&status);
    return exists && process->state != 'Z' && process->state != 'X';
}

static bool open_folder(struct process *process, pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    *process = (struct process){.proc = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (process_refresh(process))
        return true;
    process_close(process);
    return false;
}

bool process_open(struct process *process, pid_t pid, struct error *err) {
    bool exists = open_folder(process, pid);
    if (exists && process->pid != pid) {
        process_close(process);
        exists = open_folder(process, process->pid);
    }
    if (!exists && access("/proc/self", F_OK) != 0)
        return error_set(err, "/proc: %s; mount it", strerror(errno));
    return exists || error_set(err, "%d: no such process; sampler ps lists the JVMs", pid);
}

void process_close(struct process *process) {
    if (process->proc >= 0)
        close(process->proc);
    process->proc = -1;
}

bool process_next(DIR *listing, struct process *process) {
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (ascii_is_digit(entry->d_name[0]) &&
            open_folder(process, (pid_t)strtol(entry->d_name, NULL, 10)))
            return true;
    return false;
}

bool process_check(const struct process *process, struct error *err) {
    if (geteuid() != 0 && geteuid() != process->uid)
        return error_set(err, "belongs to the user %s; run sampler as that user, or as root",
                         process_user(process));
    if (!process_assume_user(process))
        return error_set(err, "cannot act as its user %s: %s; run sampler as that user",
                         process_user(process), strerror(errno));
    process_restore_user();
    if (process->state == 'T' || process->state == 't')
        return error_set(err, "is stopped, by a signal or a debugger; let it continue first");
    return true;
}

int64_t process_age(const struct process *process) {
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    struct buffer text = {0};
    const char *at = process_read(process, "stat", &text) ? strrchr((char *)text.data, ')') : NULL;
    for (int i = 0; at && i < FIELDS_FROM_NAME_TO_START; i++)
        at = strchr(at + 1, ' ');
    int64_t ticks = at ? strtoll(at, NULL, 10) : 0;
    buffer_free(&text);
    return clock_now() - ticks * (SECOND / sysconf(_SC_CLK_TCK));
}

const char *process_user(const struct process *process) {
    static char number[16];
    const struct passwd *user = getpwuid(process->uid);
    snprintf(number, sizeof number, "%u", process->uid);
    return user ? user->pw_name : number;
}

bool process_shares(const struct process *process, const char *kind) {
    char path[48];
    int prefix = snprintf(path, sizeof path, "/proc/self/");
    snprintf(path + prefix, sizeof path - (size_t)prefix, "ns/%s", kind);
    struct stat ours, theirs;
    int fd = process_entry(process, path + prefix, O_PATH);
    bool same = fd >= 0 && fstat(fd, &theirs) == 0 && stat(path, &ours) == 0 &&
                ours.st_ino == theirs.st_ino;
    if (fd >= 0)
        close(fd);
    return same;
}
