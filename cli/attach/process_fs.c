#include "cli/attach/process_fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_DEPTH = 128, MAX_LINKS = 40, OPEN_PATH = O_PATH | O_NOFOLLOW | O_CLOEXEC };

const char *const process_fs_temp_folders[] = {JVM_FOLDER, "/var/tmp", "/dev/shm", "/run", NULL};

struct fd_path process_fs_fd_path(int fd) {
    struct fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

/* Closes `fd`, unless it is -1, and preserves errno. */
static void release(int fd) {
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

static bool fail(int cause) {
    errno = cause;
    return false;
}

/* Resolves a path one name at a time. The kernel would resolve an absolute link against our root,
 * and let ".." leave the process's root. openat2 can prevent both, but many JVMs run on kernels
 * before 5.6, which lack it. */
struct walk {
    int fds[MAX_DEPTH]; /* From the root down. */
    int depth, links;
    char rest[2 * PATH_MAX];
};

static void climb(struct walk *walk, int depth) {
    while (walk->depth > depth)
        release(walk->fds[--walk->depth]);
}

static bool prepend(struct walk *walk, const char *path) {
    size_t size = strlen(path), rest = strlen(walk->rest);
    if (size + 1 + rest >= sizeof walk->rest)
        return fail(ENAMETOOLONG);
    memmove(walk->rest + size + 1, walk->rest, rest + 1);
    memcpy(walk->rest, path, size + 1);
    walk->rest[size] = '/';
    if (*path == '/')
        climb(walk, 1);
    return true;
}

static bool step(struct walk *walk, const char *name) {
    if (strcmp(name, "..") == 0 && walk->depth > 1)
        climb(walk, walk->depth - 1);
    if (!*name || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return true;
    if (walk->depth == MAX_DEPTH)
        return fail(ENAMETOOLONG);
    int fd = openat(walk->fds[walk->depth - 1], name, OPEN_PATH);
    if (fd < 0)
        return false;
    char target[PATH_MAX] = "";
    if (readlinkat(fd, "", target, sizeof target - 1) < 0) {
        walk->fds[walk->depth++] = fd;
        return true;
    }
    close(fd);
    return ++walk->links > MAX_LINKS ? fail(ELOOP) : prepend(walk, target);
}

static bool walk_to_end(struct walk *walk) {
    while (*walk->rest) {
        char name[NAME_MAX + 2];
        size_t size = strcspn(walk->rest, "/");
        snprintf(name, sizeof name, "%.*s", (int)size, walk->rest);
        size += walk->rest[size] == '/';
        memmove(walk->rest, walk->rest + size, strlen(walk->rest + size) + 1);
        if (!step(walk, name))
            return false;
    }
    return true;
}

/* The kernel gives both `root` and `cwd` from the real root, also for a process that has called
 * chroot. So the first is stripped from the second. */
static bool prepend_working_folder(const struct process *process, struct walk *walk) {
    char root[PATH_MAX] = "", folder[PATH_MAX] = "";
    if (readlinkat(process->proc, "root", root, sizeof root - 1) < 0 ||
        readlinkat(process->proc, "cwd", folder, sizeof folder - 1) < 0)
        return false;
    size_t size = strlen(root);
    return prepend(walk, folder + (strncmp(folder, root, size) == 0 ? size : 0));
}

/* Resolves the path as the process's user, calls `use` with a descriptor for it, and returns the
 * result. */
static int visit(const struct process *process, const char *path, int (*use)(int found, int detail),
                 int detail) {
    struct walk walk = {.fds = {process_entry(process, "root", O_PATH)}, .depth = 1};
    /* A program with file capabilities hides /proc/PID/root even from its own user. Using our root
     * instead gives that user no new rights. */
    if (walk.fds[0] < 0 && geteuid() != 0)
        walk.fds[0] = open("/", OPEN_PATH);
    int result = -1;
    if (walk.fds[0] >= 0 && process_assume_user(process)) {
        if (prepend(&walk, path) && (*path == '/' || prepend_working_folder(process, &walk)) &&
            walk_to_end(&walk))
            result = use(walk.fds[walk.depth - 1], detail);
        process_restore_user();
    }
    climb(&walk, 0);
    return result;
}

static int keep(int found, int mode) {
    return faccessat(AT_FDCWD, process_fs_fd_path(found).text, mode, AT_EACCESS) == 0
               ? fcntl(found, F_DUPFD_CLOEXEC, 0)
               : -1;
}

int process_fs_find(const struct process *process, const char *path) {
    return visit(process, path, keep, F_OK);
}

static int open_regular(int found, int flags) {
    struct stat status;
    errno = EINVAL;
    return fstat(found, &status) == 0 && S_ISREG(status.st_mode)
               ? open(process_fs_fd_path(found).text, flags)
               : -1;
}

int process_fs_open(const struct process *process, const char *path) {
    return visit(process, path, open_regular, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static bool allows_code(int fd) {
    struct statvfs mount;
    return fstatvfs(fd, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
}

bool process_fs_sees(const struct process *process, const char *path, int mode) {
    struct stat ours, theirs;
    int fd = visit(process, path, keep, mode);
    bool same = fd >= 0 && fstat(fd, &theirs) == 0 && stat(path, &ours) == 0 &&
                ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino &&
                (S_ISDIR(ours.st_mode) || allows_code(fd));
    release(fd);
    return same;
}

bool process_fs_is_ours(const struct process *process) {
    return process_shares(process, "mnt") && process_fs_sees(process, "/", F_OK);
}

bool process_fs_can_write(const struct process *process, const char *folder, bool to_run) {
    int fd = visit(process, folder, keep, W_OK | X_OK);
    bool can = fd >= 0 && (!to_run || allows_code(fd));
    release(fd);
    return can;
}

static int connect_to(int found, int pid) {
    struct stat status;
    /* Do not even connect to another user's socket. */
    errno = EPERM;
    if (fstat(found, &status) != 0 || !S_ISSOCK(status.st_mode) || status.st_uid != geteuid())
        return -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", process_fs_fd_path(found).text);
    const struct timeval timeout = {.tv_sec = SOCKET_TIMEOUT_SECONDS};
    struct ucred peer;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 &&
        connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        (peer.pid == pid || fail(EPERM)))
        return fd;
    release(fd);
    return -1;
}

int process_fs_connect(const struct process *process, const char *path) {
    return visit(process, path, connect_to, process->pid);
}
