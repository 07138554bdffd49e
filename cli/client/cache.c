#include "cli/client/cache.h"

#include "cli/base/output_path.h"
#include "common/ascii.h"
#include "common/buffer.h"
#include "common/units.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_LIMIT (512 * MEGABYTE)

/* The result may go to the same disk, so a copy must leave this much free beside its own size. */
#define SPARE_ROOM (16 * MEGABYTE)

/* Names are short, since the report prints them in commands: the month, the day and the time, and a
 * number if that name was taken. No file with another name is ever removed. */
#define NAME_TIME "%m%d-%H%M%S"
#define NAME_GLOB "[01][0-9][0-3][0-9]-[0-2][0-9][0-5][0-9][0-6][0-9]?(-+([0-9])).jfr"

enum { NAME_SIZE = 32, MAX_IN_ONE_SECOND = 1000 };

bool cache_read_limit(int64_t *limit, struct error *err) {
    const char *text = getenv(CACHE_VARIABLE);
    *limit = text && ascii_same(text, "off") ? 0 : DEFAULT_LIMIT;
    const char *cause =
        text && *text && *limit && !ascii_same(text, "on") ? units_parse_size(text, limit) : NULL;
    return !cause || error_set(err, CACHE_VARIABLE "=%.100s: %s; use off, or a size such as 512mb",
                               text, cause);
}

/* A folder that does not exist yet is judged by its parent. Root's folders, such as /tmp, may hold
 * ours. */
static bool is_another_users(const char *path) {
    char copy[PATH_MAX];
    struct stat status;
    snprintf(copy, sizeof copy, "%s", path);
    return (stat(path, &status) == 0 || stat(dirname(copy), &status) == 0) &&
           status.st_uid != geteuid() && status.st_uid != 0;
}

static bool try_base(char path[PATH_MAX], const char *start, const char *rest) {
    int length = start ? (int)strlen(start) : 0;
    while (length > 0 && start[length - 1] == '/')
        length--;
    return start && *start == '/' &&
           snprintf(path, PATH_MAX, "%.*s%s", length, start, rest) < PATH_MAX - 2 * NAME_SIZE &&
           *path && !is_another_users(path);
}

bool cache_find_base(char path[PATH_MAX], struct error *err) {
    if (try_base(path, getenv("XDG_CACHE_HOME"), "") || try_base(path, getenv("HOME"), "/.cache"))
        return true;
    const struct passwd *account = getpwuid(geteuid());
    return (account && try_base(path, account->pw_dir, "/.cache")) ||
           error_set(err, "this user has no cache folder");
}

static bool fail_at(const char *path, struct error *err) {
    return error_set(err, "%.300s: %s", path, strerror(errno));
}

/* Makes the folder if need be, and returns its descriptor, or -1. */
static int open_folder(const char *path, struct error *err) {
    struct output_path place;
    if (!output_path_resolve(&place, path, err)) {
        *strchrnul(err->text, ';') = '\0'; /* Its remedy is for -o. */
        return -1;
    }
    int folder = place.exists || mkdirat(place.folder, place.name, 0700) == 0 || errno == EEXIST
                     ? openat(place.folder, place.name, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                     : -1;
    if (folder < 0)
        fail_at(path, err);
    close(place.folder);
    return folder;
}

/* Whoever can write to the folder could put another file under a name that we have printed. */
static bool make_private(int folder, const char *path, struct error *err) {
    struct stat status;
    if (fstat(folder, &status) != 0)
        return fail_at(path, err);
    if (status.st_uid != geteuid())
        return error_set(err, "%.300s: is another user's", path);
    return !(status.st_mode & 022) || fchmod(folder, 0700) == 0 || fail_at(path, err);
}

static bool has_room(int folder, const char *path, off_t size, struct error *err) {
    struct statvfs disk;
    errno = ENOSPC;
    return fstatvfs(folder, &disk) != 0 || disk.f_blocks == 0 ||
           (uint64_t)disk.f_bavail * disk.f_frsize >= 2 * (uint64_t)size + SPARE_ROOM ||
           fail_at(path, err);
}

static int create_file(int folder, char name[NAME_SIZE]) {
    char stamp[NAME_SIZE / 2];
    struct tm local;
    tzset();
    strftime(stamp, sizeof stamp, NAME_TIME, localtime_r(&(time_t){time(NULL)}, &local));
    snprintf(name, NAME_SIZE, "%s.jfr", stamp);
    for (int next = 2;; next++) {
        int fd = openat(folder, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0 || errno != EEXIST || next > MAX_IN_ONE_SECOND)
            return fd;
        snprintf(name, NAME_SIZE, "%s-%d.jfr", stamp, next);
    }
}

/* Another process may have removed the file just before it was locked. A network file system
 * reports a full disk only when the data is written out. */
static bool lock_and_fill(int copy, int original) {
    struct stat status;
    flock(copy, LOCK_SH);
    ssize_t count = 1;
    for (off_t offset = 0; count > 0;)
        count = sendfile(copy, original, &offset, 1 << 30);
    if (count < 0 || close(dup(copy)) != 0 || fstat(copy, &status) != 0)
        return false;
    errno = ENOENT;
    return status.st_nlink > 0;
}

struct entry {
    char name[NAME_SIZE];
    struct timespec written;
    off_t size;
};

static int compare_ages(const void *a, const void *b) {
    struct timespec first = ((const struct entry *)a)->written,
                    second = ((const struct entry *)b)->written;
    return first.tv_sec != second.tv_sec
               ? (first.tv_sec > second.tv_sec) - (first.tv_sec < second.tv_sec)
               : (first.tv_nsec > second.tv_nsec) - (first.tv_nsec < second.tv_nsec);
}

/* Appends a struct entry for each of our files, and returns their total size. */
static int64_t list_copies(int folder, struct buffer *entries) {
    int64_t total = 0;
    struct dirent **names;
    int count = scandirat(folder, ".", &names, NULL, NULL);
    for (int i = 0; i < count; i++) {
        const char *name = names[i]->d_name;
        struct stat status;
        if (strlen(name) < NAME_SIZE && fnmatch(NAME_GLOB, name, FNM_EXTMATCH) == 0 &&
            fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) &&
            status.st_uid == geteuid()) {
            struct entry entry = {.written = status.st_mtim, .size = status.st_size};
            memcpy(entry.name, name, strlen(name));
            buffer_append(entries, &entry, sizeof entry);
            total += entry.size;
        }
        free(names[i]);
    }
    if (count >= 0)
        free(names);
    return total;
}

/* Returns whether the file is gone. */
static bool remove_unless_in_use(int folder, const char *name) {
    int fd = openat(folder, name, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT;
    bool is_gone = flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
    is_gone = is_gone && (unlinkat(folder, name, 0) == 0 || errno == ENOENT);
    close(fd);
    return is_gone;
}

static void remove_oldest(int folder, int64_t limit, const char *newest) {
    struct buffer list = {0};
    int64_t total = list_copies(folder, &list);
    struct entry *entries = (struct entry *)list.data;
    size_t count = list.failed ? 0 : list.size / sizeof *entries;
    if (count)
        qsort(entries, count, sizeof *entries, compare_ages);
    for (size_t i = 0; i < count && total > limit; i++)
        if (strcmp(entries[i].name, newest) != 0 && remove_unless_in_use(folder, entries[i].name))
            total -= entries[i].size;
    buffer_free(&list);
}

/* On entry, kept->path is the folder's. */
static bool copy_into(int folder, int original, int64_t limit, struct cached_file *kept,
                      struct error *err) {
    char name[NAME_SIZE];
    kept->fd = create_file(folder, name);
    if (kept->fd < 0)
        return fail_at(kept->path, err);
    if (!lock_and_fill(kept->fd, original)) {
        fail_at(kept->path, err);
        unlinkat(folder, name, 0);
        close(kept->fd);
        return false;
    }
    stpcpy(stpcpy(strchr(kept->path, '\0'), "/"), name);
    remove_oldest(folder, limit, name);
    return true;
}

bool cache_keep(int fd, int64_t limit, struct cached_file *kept, struct error *err) {
    off_t size = lseek(fd, 0, SEEK_END);
    if (size > limit)
        return error_set(err, "it is over the limit of %s that " CACHE_VARIABLE " sets",
                         units_format_size(limit).text);
    int folder = cache_find_base(kept->path, err) ? open_folder(kept->path, err) : -1;
    if (folder < 0)
        return false;
    close(folder);
    stpcpy(strchr(kept->path, '\0'), "/sampler");
    folder = open_folder(kept->path, err);
    if (folder < 0)
        return false;
    bool is_kept = make_private(folder, kept->path, err) &&
                   has_room(folder, kept->path, size, err) &&
                   copy_into(folder, fd, limit, kept, err);
    close(folder);
    return is_kept;
}
