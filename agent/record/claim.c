#include "agent/record/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FAILED = -1, TAKEN = -2, NAMES_TRIED = 100, PIECE_MAX = HOST_NAME_MAX + 1 };

static bool expand_letter(char letter, char piece[PIECE_MAX]) {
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
        piece[0] = '0';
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

bool claim_expand(const char *pattern, char path[PATH_MAX], struct error *err) {
    const char *at = pattern;
    bool fits = true;
    path[0] = '\0';
    if (strncmp(at, "~/", 2) == 0) { /* No shell expands it in the middle of an argument. */
        const char *home = getenv("HOME");
        if (!home || *home != '/')
            return error_set(err, "file=%.400s: HOME names no folder; give the full path", pattern);
        fits = extend(path, home);
        at++;
    } else if (*at != '/') {
        if (!getcwd(path, PATH_MAX))
            return error_set(err, "file=%.400s: no working folder (%s); give the full path",
                             pattern, strerror(errno));
        fits = strcmp(path, "/") == 0 || extend(path, "/");
        at += strncmp(at, "./", 2) == 0 ? 2 : 0;
    }
    for (; *at && fits; at++) {
        char piece[PIECE_MAX] = {*at};
        if (*at == '%' && !expand_letter(*++at, piece))
            return error_set(err,
                             "file=%.400s: %%%.1s stands for nothing; use %%p (pid), %%h (host), "
                             "%%t (time) or %%%% (a percent sign)",
                             pattern, at);
        fits = extend(path, piece);
    }
    return fits ||
           error_set(err, "file=%.100s...: the path is too long; choose a shorter one", pattern);
}

static int refuse(const char *path, const char *cause, const char *remedy, struct error *err) {
    error_set(err, "file=%.500s: %s; %s", path, cause, remedy);
    return FAILED;
}

static int refuse_errno(const char *path, struct error *err) {
    if (errno == ENOENT)
        return refuse(path, "its folder does not exist", "create it, or choose another path", err);
    if (errno == EMFILE || errno == ENFILE)
        return refuse(path, strerror(errno), "raise the limit (ulimit -n)", err);
    return refuse(path, strerror(errno), "choose a path that this user can write to", err);
}

static int refuse_kind(const char *path, const struct stat *status, struct error *err) {
    if (S_ISDIR(status->st_mode))
        return refuse(path, "it is a folder", "add a file name such as app.jfr", err);
    return refuse(path, "not a regular file", "name an ordinary file, or use file=off", err);
}

static int open_regular(const char *path, struct error *err) {
    struct stat status;
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW;
    /* Look first: merely opening a FIFO or a device has effects. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return refuse_kind(path, &status, err);
    if (lstat(path, &status) == 0 && S_ISLNK(status.st_mode)) {
        if (status.st_uid != geteuid() && status.st_uid != 0)
            return refuse(path, "it is another user's link", "remove it, or choose another path",
                          err);
        flags &= ~O_NOFOLLOW;
    }
    int fd = open(path, flags, 0666);
    if (fd >= 0 && fd <= STDERR_FILENO) { /* Or what the application prints would land in it. */
        int low = fd;
        fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    return fd >= 0 ? fd : refuse_errno(path, err);
}

static int lock_and_empty(int fd, const char *path, bool overwrite, struct error *err) {
    struct stat status;
    /* A file system without locks is no reason not to record. */
    if (flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return TAKEN;
    if (fstat(fd, &status) != 0)
        return refuse_errno(path, err);
    if (!S_ISREG(status.st_mode))
        return refuse_kind(path, &status, err);
    if (status.st_size == 0)
        return fd;
    if (!overwrite)
        return TAKEN;
    return ftruncate(fd, 0) == 0 ? fd : refuse_errno(path, err);
}

/* app.jfr, app-PID.jfr, app-PID-2.jfr...: JVMs in containers can share a folder and a pid. */
static bool name_for(const char *path, int attempt, char name[PATH_MAX]) {
    const char *base = strrchr(path, '/') + 1, *dot = strrchr(base, '.');
    const char *ending = dot && dot != base ? dot : base + strlen(base);
    char suffix[32] = "";
    if (attempt == 1)
        snprintf(suffix, sizeof suffix, "-%d", (int)getpid());
    else if (attempt > 1)
        snprintf(suffix, sizeof suffix, "-%d-%d", (int)getpid(), attempt);
    return snprintf(name, PATH_MAX, "%.*s%s%s", (int)(ending - path), path, suffix, ending) <
           PATH_MAX;
}

int claim_file(char path[PATH_MAX], bool overwrite, struct error *err) {
    char name[PATH_MAX];
    for (int attempt = 0; attempt < NAMES_TRIED && name_for(path, attempt, name); attempt++) {
        int fd = open_regular(name, err);
        if (fd < 0)
            return FAILED;
        /* Only the name that the user chose is ours to overwrite. */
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
