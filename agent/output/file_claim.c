#include "agent/output/file_claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FAILED = -1, IN_USE = -2, NAMES_TRIED = 100, PIECE_MAX = HOST_NAME_MAX + 1 };

static bool expand_letter(char letter, unsigned number, char piece[PIECE_MAX]) {
    time_t now = time(NULL);
    struct tm local = {0};
    switch (letter) {
    case 'p':
        snprintf(piece, PIECE_MAX, "%d", (int)getpid());
        return true;
    case 'h':
        if (gethostname(piece, PIECE_MAX - 1) != 0)
            snprintf(piece, PIECE_MAX, "localhost");
        return true;
    case 't':
        localtime_r(&now, &local);
        strftime(piece, PIECE_MAX, "%Y%m%d-%H%M%S", &local);
        return true;
    case 'n':
        snprintf(piece, PIECE_MAX, "%u", number);
        return true;
    case '%':
        piece[0] = '%';
        return true;
    default:
        return false;
    }
}

static bool extend(char path[PATH_MAX], const char *piece) {
    size_t length = strlen(path);
    return (size_t)snprintf(path + length, PATH_MAX - length, "%s", piece) < PATH_MAX - length;
}

static bool expand(const char *option, const char *pattern, unsigned number, char path[PATH_MAX],
                   struct error *err) {
    const char *at = pattern;
    bool fits = true;
    path[0] = '\0';
    if (strncmp(at, "~/", 2) == 0) { /* A shell does not expand ~ in the middle of an argument. */
        const char *home = getenv("HOME");
        if (!home || *home != '/')
            return error_set(err, "%s=%.400s: HOME names no folder; give the full path", option,
                             pattern);
        fits = extend(path, home);
        at++;
    } else if (*at != '/') {
        if (!getcwd(path, PATH_MAX))
            return error_set(err, "%s=%.400s: no working folder (%s); give the full path", option,
                             pattern, strerror(errno));
        fits = strcmp(path, "/") == 0 || extend(path, "/");
        at += strncmp(at, "./", 2) == 0 ? 2 : 0;
    }
    for (; *at && fits; at++) {
        char piece[PIECE_MAX] = {*at};
        if (*at == '%' && !expand_letter(*++at, number, piece))
            return error_set(err,
                             "%s=%.400s: %%%.1s stands for nothing; use %%p (pid), %%h (host), "
                             "%%t (time), %%n (rotation) or %%%% (a percent sign)",
                             option, pattern, at);
        fits = extend(path, piece);
    }
    return fits || error_set(err, "%s=%.100s...: the path is too long; choose a shorter one",
                             option, pattern);
}

bool file_claim_expand(const char *option, const char *pattern, unsigned number,
                       char path[PATH_MAX], struct error *err) {
    return expand(option, pattern, number, path, err) || error_name_option(err, option);
}

static int refuse(const char *path, const char *cause, const char *remedy, struct error *err) {
    error_set(err, "file=%.500s: %s; %s", path, cause, remedy);
    error_name_option(err, "file");
    return FAILED;
}

static int refuse_errno(const char *path, struct error *err) {
    int cause = errno;
    if (cause == ENOENT)
        refuse(path, "its folder does not exist", "create it, or choose another path", err);
    else if (cause == ELOOP)
        refuse(path, "it is another user's link", "remove it, or choose another path", err);
    else if (cause == EMFILE || cause == ENFILE)
        refuse(path, strerror(cause), "raise the limit (ulimit -n)", err);
    else
        refuse(path, strerror(cause), "choose a path that the JVM's user can write to", err);
    error_name_path_option(err, "file", cause);
    return FAILED;
}

static int refuse_kind(const char *path, const struct stat *status, struct error *err) {
    if (S_ISDIR(status->st_mode))
        return refuse(path, "it is a folder", "add a file name such as app.jfr", err);
    return refuse(path, "not a regular file", "name an ordinary file or a FIFO, or use file=off",
                  err);
}

/* Follows a link only if it is this user's or root's. Fails with ELOOP otherwise. */
static int open_safely(const char *path, int flags) {
    struct stat status;
    bool may_follow = lstat(path, &status) == 0 && S_ISLNK(status.st_mode) &&
                      (status.st_uid == geteuid() || status.st_uid == 0);
    return open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (may_follow ? 0 : O_NOFOLLOW),
                0666);
}

static int open_regular(const char *path, struct error *err) {
    struct stat status;
    /* Check the type before opening: merely opening a FIFO or a device has effects. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse_kind(path, &status, err);
    int fd = open_safely(path, O_WRONLY | O_CREAT);
    return fd >= 0 ? fd : refuse_errno(path, err);
}

/* A file system without locks is no reason not to record. */
static bool is_locked_elsewhere(int fd) {
    return flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static bool is_recording(const char *path) {
    static const char magic[] = "FLR";
    char start[sizeof magic];
    int fd = open_safely(path, O_RDONLY);
    if (fd < 0)
        return false;
    bool has_magic =
        read(fd, start, sizeof start) == sizeof start && !memcmp(start, magic, sizeof magic);
    close(fd);
    return has_magic;
}

/* A name that ends in .jfr is enough, since a crash can leave any bytes in a recording. */
static bool may_overwrite(const char *path) {
    const char *extension = strrchr(path, '.');
    return (extension && strcasecmp(extension, ".jfr") == 0) || is_recording(path);
}

static int lock_and_empty(int fd, const char *path, bool overwrite, struct error *err) {
    struct stat status;
    if (is_locked_elsewhere(fd))
        return IN_USE;
    if (fstat(fd, &status) != 0)
        return refuse_errno(path, err);
    if (!S_ISREG(status.st_mode))
        return refuse_kind(path, &status, err);
    if (status.st_size == 0)
        return fd;
    if (!overwrite)
        return IN_USE;
    if (!may_overwrite(path))
        return refuse(path, "it exists and is not a recording",
                      "choose a name that ends in .jfr, or remove it", err);
    return ftruncate(fd, 0) == 0 ? fd : refuse_errno(path, err);
}

/* The attempts give app.jfr, app-PID.jfr, app-PID-2.jfr and so on. The pid alone is not enough,
 * since JVMs in containers can share both a folder and a pid. */
static bool name_for(const char *path, int attempt, char name[PATH_MAX]) {
    const char *base = basename(path), *dot = strrchr(base, '.');
    const char *extension = dot && dot != base ? dot : base + strlen(base);
    char suffix[32] = "";
    if (attempt == 1)
        snprintf(suffix, sizeof suffix, "-%d", (int)getpid());
    else if (attempt > 1)
        snprintf(suffix, sizeof suffix, "-%d-%d", (int)getpid(), attempt);
    return snprintf(name, PATH_MAX, "%.*s%s%s", (int)(extension - path), path, suffix, extension) <
           PATH_MAX;
}

int file_claim_open(char path[PATH_MAX], bool overwrite, struct error *err) {
    char name[PATH_MAX];
    for (int attempt = 0; attempt < NAMES_TRIED && name_for(path, attempt, name); attempt++) {
        int fd = open_regular(name, err);
        if (fd < 0)
            return FAILED;
        /* Only the name that the user chose may be overwritten, not one with a suffix. */
        int result = lock_and_empty(fd, name, overwrite && attempt == 0, err);
        if (result == fd) {
            memcpy(path, name, strlen(name) + 1);
            return fd;
        }
        close(fd);
        if (result == FAILED)
            return FAILED;
    }
    return refuse(path, "other processes are recording to it", "put %h and %t in the name", err);
}

bool file_claim_is_held(const char *path) {
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open_safely(path, O_RDONLY) : -1;
    bool is_held = fd >= 0 && is_locked_elsewhere(fd);
    file_claim_close(fd);
    return is_held;
}

bool file_claim_is_fifo(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool file_claim_open_fifo(const char *path, int *fd, struct error *err) {
    struct stat status;
    *fd = open_safely(path, O_WRONLY);
    if (*fd < 0)
        return errno == ENXIO || refuse_errno(path, err) != FAILED;
    if (fstat(*fd, &status) != 0 || !S_ISFIFO(status.st_mode) || is_locked_elsewhere(*fd)) {
        close(*fd);
        *fd = FAILED;
    }
    return true;
}

int file_claim_open_folder(char path[PATH_MAX], struct error *err) {
    char name[PATH_MAX];
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    for (int attempt = 0; attempt < NAMES_TRIED && name_for(path, attempt, name); attempt++) {
        int fd = mkdir(name, 0777) == 0 || errno == EEXIST
                     ? open_safely(name, O_RDONLY | O_DIRECTORY)
                     : -1;
        if (fd < 0)
            break;
        if (!is_locked_elsewhere(fd)) {
            memcpy(path, name, strlen(name) + 1);
            return fd;
        }
        close(fd);
    }
    int cause = errno;
    error_set(err, "stream=%.500s: %s; name a folder that the JVM's user owns or can create", path,
              strerror(cause));
    error_name_path_option(err, "stream", cause);
    return FAILED;
}

bool file_claim_write(int fd, const struct buffer *bytes) {
    struct rlimit limit; /* Exceeding it raises SIGXFSZ, which kills a JVM that is starting. */
    bool fits = getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
                (rlim_t)lseek(fd, 0, SEEK_CUR) + bytes->size <= limit.rlim_cur;
    if (bytes->failed || !fits) {
        errno = bytes->failed ? ENOMEM : EFBIG;
        return false;
    }
    for (size_t done = 0; done < bytes->size;) {
        errno = ENOSPC; /* The cause to report if write returns 0. */
        ssize_t count = write(fd, bytes->data + done, bytes->size - done);
        if (count <= 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

void file_claim_close(int fd) {
    if (fd >= 0) {
        flock(fd, LOCK_UN); /* A forked child may hold a copy of the descriptor for a moment. */
        close(fd);
    }
}
