#include "cli/attach/delivery.h"

#include "cli/attach/inside.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

static bool is_in_reach(const struct process *process, const struct library *library) {
    for (size_t i = 0; i < library->count; i++)
        if (!inside_sees(process, library->files[i].path, R_OK))
            return false;
    return true;
}

/* Runs a step as the JVM's user, who could do the same, so that a swapped folder harms no one. */
static bool as_its_user(struct delivery *delivery, bool (*step)(struct delivery *)) {
    if (!process_become(delivery->process))
        return false;
    mode_t mask = umask(0077);
    bool done = step(delivery);
    umask(mask);
    process_unbecome();
    return done;
}

static bool open_folder(struct delivery *delivery) {
    if (delivery->folder >= 0)
        close(delivery->folder);
    delivery->folder = openat(delivery->parent, delivery->name, OPEN_FOLDER);
    return delivery->folder >= 0;
}

static bool make_folder(struct delivery *delivery) {
    return mkdirat(delivery->parent, delivery->name, 0700) == 0 && open_folder(delivery);
}

static bool copy_files(struct delivery *delivery) {
    bool done = true;
    for (size_t i = 0; done && i < delivery->library->count; i++) {
        int fd = openat(delivery->folder, delivery->library->files[i].name,
                        O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
        ssize_t count = fd < 0 ? -1 : 1;
        for (off_t offset = 0; count > 0;)
            count = sendfile(fd, delivery->sources[i], &offset, 1 << 30);
        done = count == 0;
        if (fd >= 0)
            close(fd);
    }
    return done;
}

/* The JVM then maps our own files, through our descriptors. */
static bool link_files(struct delivery *delivery) {
    bool done = true;
    for (size_t i = 0; done && i < delivery->library->count; i++) {
        char target[48];
        snprintf(target, sizeof target, "/proc/%d/fd/%d", getpid(), delivery->sources[i]);
        done = symlinkat(target, delivery->folder, delivery->library->files[i].name) == 0;
    }
    return done;
}

static bool remove_files(struct delivery *delivery) {
    for (size_t i = 0; i < delivery->library->count; i++)
        unlinkat(delivery->folder, delivery->library->files[i].name, 0);
    return true;
}

static bool remove_folder(struct delivery *delivery) {
    return unlinkat(delivery->parent, delivery->name, AT_REMOVEDIR) == 0;
}

static bool enter(const struct process *process, const char *kind, const char *entry) {
    return process_shares(process, kind) || setns(process_entry(process, entry, O_RDONLY), 0) == 0;
}

/* Mounts or unmounts a file system in memory on the open folder. That can only be done from inside
 * the JVM's mount namespace, which a child joins; it stays out of the JVM's sight and follows no
 * path there. The owner of a rootless container gets the right from its user namespace. */
static bool change_mount(const struct delivery *delivery, bool mounts) {
    const struct process *process = delivery->process;
    pid_t child = fork();
    if (child == 0) {
        char options[64] = "mode=0700";
        if (geteuid() == 0)
            snprintf(options, sizeof options, "mode=0700,uid=%u,gid=%u", process->uid,
                     process->gid);
        bool shares_mounts = process_shares(process, "mnt");
        int mounts_fd = process_entry(process, "ns/mnt", O_RDONLY);
        _exit(!((geteuid() == 0 || enter(process, "user", "ns/user")) &&
                (shares_mounts || setns(mounts_fd, CLONE_NEWNS) == 0) &&
                fchdir(delivery->folder) == 0 &&
                (mounts ? mount("sampler", ".", "tmpfs", MS_NOSUID | MS_NODEV, options)
                        : umount2(".", MNT_DETACH)) == 0));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool mount_and_copy(struct delivery *delivery) {
    delivery->is_mounted = change_mount(delivery, true);
    return delivery->is_mounted && as_its_user(delivery, open_folder) &&
           as_its_user(delivery, copy_files);
}

static bool copy(struct delivery *delivery) { return as_its_user(delivery, copy_files); }

static bool mount_or_link(struct delivery *delivery) {
    if (mount_and_copy(delivery))
        return true;
    errno = EPERM;
    return !delivery->is_mounted && delivery->process->uid == geteuid() &&
           process_shares(delivery->process, "pid") && as_its_user(delivery, link_files);
}

static void take_back(struct delivery *delivery) {
    if (delivery->folder >= 0) {
        as_its_user(delivery, remove_files);
        if (delivery->is_mounted)
            change_mount(delivery, false);
        close(delivery->folder);
    }
    if (delivery->parent >= 0) {
        as_its_user(delivery, remove_folder);
        close(delivery->parent);
    }
    delivery->parent = delivery->folder = -1;
    delivery->is_mounted = false;
}

/* Tries each folder. *cause becomes that of the last failure. */
static bool try_folders(struct delivery *delivery, bool to_run, bool (*fill)(struct delivery *),
                        int *cause) {
    for (const char *const *folder = inside_folders; *folder; folder++) {
        if (!inside_can_write(delivery->process, *folder, to_run))
            continue;
        snprintf(delivery->path, sizeof delivery->path, "%s/%s/" LIBRARY_NAME, *folder,
                 delivery->name);
        delivery->parent = inside_find(delivery->process, *folder);
        if (delivery->parent >= 0 && as_its_user(delivery, make_folder) && fill(delivery))
            return true;
        *cause = errno;
        take_back(delivery);
    }
    return false;
}

bool delivery_make(struct delivery *delivery, const struct process *process,
                   const struct library *library, struct error *err) {
    *delivery =
        (struct delivery){.process = process, .library = library, .parent = -1, .folder = -1};
    memset(delivery->sources, -1, sizeof delivery->sources);
    snprintf(delivery->path, sizeof delivery->path, "%s", library->files[0].path);
    if (is_in_reach(process, library))
        return true;

    for (size_t i = 0; i < library->count; i++)
        if ((delivery->sources[i] = open(library->files[i].path, O_RDONLY | O_CLOEXEC)) < 0)
            return error_set(err, "%s: %s; check its permissions", library->files[i].path,
                             strerror(errno));
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0)
        return error_set(err, "no random numbers: %s", strerror(errno));
    snprintf(delivery->name, sizeof delivery->name, ".sampler-lib-%016" PRIx64, random);
    int cause = 0;
    if (try_folders(delivery, true, copy, &cause) ||
        try_folders(delivery, false, mount_or_link, &cause))
        return true;
    /* The agent can do without libunwind, and says so. */
    snprintf(delivery->path, sizeof delivery->path, "%s", library->files[0].path);
    return inside_sees(process, delivery->path, R_OK) ||
           error_set(
               err,
               "cannot see %.200s, and a copy cannot be put in its /tmp, /var/tmp, /dev/shm or "
               "/run: %s; run sampler as root on the host, or put sampler's folder where the "
               "JVM sees it too and run it from there",
               delivery->path,
               !cause           ? "all are read-only"
               : cause == EPERM ? "those that can be written are mounted noexec"
                                : strerror(cause));
}

void delivery_remove(struct delivery *delivery) {
    take_back(delivery);
    for (size_t i = 0; i < LIBRARY_FILES_MAX; i++)
        if (delivery->sources[i] >= 0)
            close(delivery->sources[i]);
}
