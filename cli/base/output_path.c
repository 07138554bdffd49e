#include "cli/base/output_path.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MAX_LINKS = 40, OPEN_PATH = O_PATH | O_CLOEXEC };

struct walk {
    struct output_path *target;
    char rest[2 * PATH_MAX];
    int links;
    bool met_foreign_link;
};

static bool fail(int cause) {
    errno = cause;
    return false;
}

static bool enter(struct output_path *target, int folder) {
    if (target->folder >= 0 && folder >= 0)
        close(target->folder);
    target->folder = folder >= 0 ? folder : target->folder;
    return folder >= 0;
}

static bool prepend(struct walk *walk, const char *path) {
    char joined[sizeof walk->rest];
    if ((size_t)snprintf(joined, sizeof joined, "%s%s", path, walk->rest) >= sizeof joined)
        return fail(ENAMETOOLONG);
    memcpy(walk->rest, joined, sizeof joined);
    return *path != '/' || enter(walk->target, open("/", OPEN_PATH));
}

static bool is_in_proc(int fd) {
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Trusts our own links and root's. In a user namespace, root's links appear to be another user's,
 * so links in /dev and /proc are trusted too: nobody can plant one there. */
static bool is_trusted(const struct output_path *target) {
    static const char *const fixed[] = {"/dev", "/proc"};
    struct stat folder, known;
    bool trusted = target->status.st_uid == geteuid() || target->status.st_uid == 0;
    for (size_t i = 0; !trusted && i < sizeof fixed / sizeof *fixed; i++)
        trusted = fstat(target->folder, &folder) == 0 && stat(fixed[i], &known) == 0 &&
                  folder.st_dev == known.st_dev && folder.st_ino == known.st_ino;
    return trusted;
}

/* Handles the name in `target`, which `fd` is open on: follows it if it is a link, enters it if
 * more of the path remains, and otherwise sets *has_arrived. */
static bool step(struct walk *walk, int fd, bool *has_arrived) {
    struct output_path *target = walk->target;
    if (fstat(fd, &target->status) != 0)
        return false;
    bool is_link = S_ISLNK(target->status.st_mode);
    walk->met_foreign_link = is_link && !is_trusted(target);
    if (walk->met_foreign_link || (is_link && ++walk->links > MAX_LINKS))
        return fail(ELOOP);
    /* The text of a link in /proc need not be a path, so the kernel follows those. */
    if (is_link && !is_in_proc(fd)) {
        char link[PATH_MAX] = "";
        return readlinkat(fd, "", link, sizeof link - 1) > 0 && prepend(walk, link);
    }
    if (*walk->rest)
        return enter(target, is_link ? openat(target->folder, target->name, OPEN_PATH)
                                     : fcntl(fd, F_DUPFD_CLOEXEC, 0));
    *has_arrived = target->exists = true;
    target->is_descriptor = is_link;
    return !is_link || fstatat(target->folder, target->name, &target->status, 0) == 0;
}

static bool follow(struct walk *walk) {
    struct output_path *target = walk->target;
    for (bool has_arrived = false; !has_arrived;) {
        const char *name = walk->rest + strspn(walk->rest, "/"), *after = strchrnul(name, '/');
        if (!*name)
            return fail(EISDIR);
        snprintf(target->name, sizeof target->name, "%.*s", (int)(after - name), name);
        memmove(walk->rest, after, strlen(after) + 1);
        int fd = openat(target->folder, target->name, OPEN_PATH | O_NOFOLLOW);
        if (fd < 0)
            return errno == ENOENT && !*walk->rest;
        bool passed = step(walk, fd, &has_arrived);
        close(fd);
        if (!passed)
            return false;
    }
    return true;
}

bool output_path_resolve(struct output_path *target, const char *path, struct error *err) {
    *target = (struct output_path){.folder = -1};
    struct walk walk = {.target = target};
    if ((*path == '/' || enter(target, open(".", OPEN_PATH))) && prepend(&walk, path) &&
        follow(&walk))
        return true;
    if (walk.met_foreign_link)
        error_set(err, "%.400s: %s is another user's link; remove it, or give a path without it",
                  path, target->name);
    else
        output_path_error(path, err);
    if (target->folder >= 0)
        close(target->folder);
    target->folder = -1;
    return false;
}

bool output_path_error(const char *path, struct error *err) {
    return error_set(err, "%s: cannot write: %s; name a file in a folder that you can write to",
                     path, strerror(errno));
}
