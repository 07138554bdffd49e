/* For LD_PRELOAD: after each call that changes the file whose path ends in $SNAPSHOTS_OF, copies
 * that file into the folder $SNAPSHOTS_IN. */
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_watched(const char *link) {
    const char *ending = getenv("SNAPSHOTS_OF");
    char path[PATH_MAX];
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (!ending || length < (ssize_t)strlen(ending))
        return false;
    path[length] = '\0';
    return strcmp(path + length - strlen(ending), ending) == 0;
}

static void copy(const char *source) {
    static atomic_int copies;
    char target[PATH_MAX];
    snprintf(target, sizeof target, "%s/%06d.jfr", getenv("SNAPSHOTS_IN"), copies++);
    int from = open(source, O_RDONLY | O_CLOEXEC);
    int to = open(target, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    ssize_t copied;
    while ((copied = sendfile(to, from, NULL, INT_MAX)) != 0) {
        if (copied < 0)
            abort();
    }
    close(from);
    close(to);
}

static long after_change(int fd, long result) {
    char link[48];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    if (result >= 0 && is_watched(link))
        copy(link);
    return result;
}

ssize_t write(int fd, const void *bytes, size_t size) {
    return after_change(fd, syscall(SYS_write, fd, bytes, size));
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset) {
    return after_change(fd, syscall(SYS_pwrite64, fd, bytes, size, offset));
}

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset) {
    return after_change(fd, syscall(SYS_pwritev, fd, parts, count, offset, 0));
}

int ftruncate(int fd, off_t size) {
    return (int)after_change(fd, syscall(SYS_ftruncate, fd, size));
}
