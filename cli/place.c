#include "cli/place.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { MOST_LINKS = 40, LOOK = O_PATH | O_CLOEXEC };

struct way {
    struct place *place;
    char rest[2 * PATH_MAX];
    int links;
    bool met_stranger;
};

static bool fail(int cause) {
    errno = cause;
    return false;
}

static bool enter(struct place *place, int folder) {
    if (place->folder >= 0 && folder >= 0)
        close(place->folder);
    place->folder = folder >= 0 ? folder : place->folder;
    return folder >= 0;
}

static bool prepend(struct way *way, const char *path) {
    char joined[sizeof way->rest];
    if ((size_t)snprintf(joined, sizeof joined, "%s%s", path, way->rest) >= sizeof joined)
        return fail(ENAMETOOLONG);
    memcpy(way->rest, joined, sizeof joined);
    return *path != '/' || enter(way->place, open("/", LOOK));
}

static bool is_in_proc(int fd) {
    struct statfs system;
    return fstatfs(fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* A user namespace shows root's links as a stranger's, but no one can plant one in /dev or /proc.
 */
static bool is_trusted(const struct place *place) {
    static const char *const fixed[] = {"/dev", "/proc"};
    struct stat folder, known;
    bool trusted = place->status.st_uid == geteuid() || place->status.st_uid == 0;
    for (size_t i = 0; !trusted && i < sizeof fixed / sizeof *fixed; i++)
        trusted = fstat(place->folder, &folder) == 0 && stat(fixed[i], &known) == 0 &&
                  folder.st_dev == known.st_dev && folder.st_ino == known.st_ino;
    return trusted;
}

/* Moves on from the place's name, which `fd` is open on. */
static bool pass(struct way *way, int fd, bool *has_arrived) {
    struct place *place = way->place;
    if (fstat(fd, &place->status) != 0)
        return false;
    bool is_link = S_ISLNK(place->status.st_mode);
    way->met_stranger = is_link && !is_trusted(place);
    if (way->met_stranger || (is_link && ++way->links > MOST_LINKS))
        return fail(ELOOP);
    /* The text of a link in /proc need not be a path, so the kernel follows those. */
    if (is_link && !is_in_proc(fd)) {
        char target[PATH_MAX] = "";
        return readlinkat(fd, "", target, sizeof target - 1) > 0 && prepend(way, target);
    }
    if (*way->rest)
        return enter(place, is_link ? openat(place->folder, place->name, LOOK)
                                    : fcntl(fd, F_DUPFD_CLOEXEC, 0));
    *has_arrived = place->exists = true;
    place->is_descriptor = is_link;
    return !is_link || fstatat(place->folder, place->name, &place->status, 0) == 0;
}

static bool follow(struct way *way) {
    struct place *place = way->place;
    for (bool has_arrived = false; !has_arrived;) {
        const char *name = way->rest + strspn(way->rest, "/"), *after = strchrnul(name, '/');
        if (!*name)
            return fail(EISDIR);
        snprintf(place->name, sizeof place->name, "%.*s", (int)(after - name), name);
        memmove(way->rest, after, strlen(after) + 1);
        int fd = openat(place->folder, place->name, LOOK | O_NOFOLLOW);
        if (fd < 0)
            return errno == ENOENT && !*way->rest;
        bool passed = pass(way, fd, &has_arrived);
        close(fd);
        if (!passed)
            return false;
    }
    return true;
}

bool place_find(struct place *place, const char *path, struct error *err) {
    *place = (struct place){.folder = -1};
    struct way way = {.place = place};
    if ((*path == '/' || enter(place, open(".", LOOK))) && prepend(&way, path) && follow(&way))
        return true;
    if (way.met_stranger)
        error_set(err, "%.400s: %s is another user's link; remove it, or give a path without it",
                  path, place->name);
    else
        place_refuse(path, err);
    if (place->folder >= 0)
        close(place->folder);
    place->folder = -1;
    return false;
}

bool place_refuse(const char *path, struct error *err) {
    return error_set(err, "%s: cannot write: %s; name a file in a folder that you can write to",
                     path, strerror(errno));
}
