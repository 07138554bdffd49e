#include "cli/attach/staging.h"

#include "cli/attach/process_fs.h"
#include "cli/base/temporary.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

/* Runs a step with the rights of the JVM's user. If that user swaps a folder meanwhile, the step
 * can do nothing that the user could not do. */
static bool as_its_user(struct staging *staging, bool (*step)(struct staging *)) {
    if (!process_assume_user(staging->process))
        return false;
    mode_t mask = umask(0077);
    bool done = step(staging);
    umask(mask);
    process_restore_user();
    return done;
}

static bool open_folder(struct staging *staging) {
    if (staging->folder >= 0)
        close(staging->folder);
    staging->folder = openat(staging->parent, staging->name, OPEN_FOLDER);
    return staging->folder >= 0;
}

static bool make_folder(struct staging *staging) {
    return mkdirat(staging->parent, staging->name, 0700) == 0 && open_folder(staging);
}

static bool copy_file(struct staging *staging) {
    int fd = openat(staging->folder, LIBRARY_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0500);
    ssize_t count = fd < 0 ? -1 : 1;
    for (off_t offset = 0; count > 0;)
        count = sendfile(fd, staging->source, &offset, 1 << 30);
    if (fd >= 0)
        close(fd);
    return count == 0;
}

/* Links to our descriptor in /proc, so that the JVM maps our own file and not a copy. */
static bool link_file(struct staging *staging) {
    char target[48];
    snprintf(target, sizeof target, "/proc/%d/fd/%d", getpid(), staging->source);
    return symlinkat(target, staging->folder, LIBRARY_NAME) == 0;
}

static bool remove_file(struct staging *staging) {
    return unlinkat(staging->folder, LIBRARY_NAME, 0) == 0;
}

static bool remove_folder(struct staging *staging) {
    return unlinkat(staging->parent, staging->name, AT_REMOVEDIR) == 0;
}

static bool enter(const struct process *process, const char *kind, const char *entry) {
    return process_shares(process, kind) || setns(process_entry(process, entry, O_RDONLY), 0) == 0;
}

/* Mounts or unmounts a tmpfs on the open folder. That works only from inside the JVM's mount
 * namespace, so a child process joins it. The child stays outside the JVM's pid namespace, and
 * resolves no path there. The owner of a rootless container gets the right to mount by joining its
 * user namespace. */
static bool change_mount(const struct staging *staging, bool mounts) {
    const struct process *process = staging->process;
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
                fchdir(staging->folder) == 0 &&
                (mounts ? mount("sampler", ".", "tmpfs", MS_NOSUID | MS_NODEV, options)
                        : umount2(".", MNT_DETACH)) == 0));
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool mount_and_copy(struct staging *staging) {
    staging->is_mounted = change_mount(staging, true);
    return staging->is_mounted && as_its_user(staging, open_folder) &&
           as_its_user(staging, copy_file);
}

static bool copy(struct staging *staging) { return as_its_user(staging, copy_file); }

static bool mount_or_link(struct staging *staging) {
    if (mount_and_copy(staging))
        return true;
    errno = EPERM;
    return !staging->is_mounted && staging->process->uid == geteuid() &&
           process_shares(staging->process, "pid") && as_its_user(staging, link_file);
}

static void remove_copy(struct staging *staging) {
    if (staging->folder >= 0) {
        as_its_user(staging, remove_file);
        if (staging->is_mounted)
            change_mount(staging, false);
        close(staging->folder);
    }
    if (staging->parent >= 0) {
        as_its_user(staging, remove_folder);
        close(staging->parent);
    }
    staging->parent = staging->folder = -1;
    staging->is_mounted = false;
}

/* Tries each temporary folder. Sets *cause to the errno of the last failure. */
static bool try_folders(struct staging *staging, bool to_run, bool (*fill)(struct staging *),
                        int *cause) {
    for (const char *const *folder = process_fs_temp_folders; *folder; folder++) {
        if (!process_fs_can_write(staging->process, *folder, to_run))
            continue;
        snprintf(staging->path, sizeof staging->path, "%s/%s/" LIBRARY_NAME, *folder,
                 staging->name);
        staging->parent = process_fs_find(staging->process, *folder);
        if (staging->parent >= 0 && as_its_user(staging, make_folder) && fill(staging))
            return true;
        *cause = errno;
        remove_copy(staging);
    }
    return false;
}

bool staging_create(struct staging *staging, const struct process *process, const char *agent,
                    struct error *err) {
    *staging = (struct staging){.process = process, .parent = -1, .folder = -1, .source = -1};
    snprintf(staging->path, sizeof staging->path, "%s", agent);
    if (process_fs_sees(process, agent, R_OK))
        return true;

    if ((staging->source = open(agent, O_RDONLY | O_CLOEXEC)) < 0)
        return error_set(err, "%s: %s; check its permissions", agent, strerror(errno));
    snprintf(staging->name, sizeof staging->name, ".sampler-lib-%016" PRIx64, temporary_random());
    int cause = 0;
    return try_folders(staging, true, copy, &cause) ||
           try_folders(staging, false, mount_or_link, &cause) ||
           error_set(
               err,
               "cannot see %.200s, and a copy cannot be put in its /tmp, /var/tmp, /dev/shm or "
               "/run: %s; run sampler as root on the host, or put sampler's folder where the "
               "JVM sees it too and run it from there",
               agent,
               !cause           ? "all are read-only"
               : cause == EPERM ? "those that can be written are mounted noexec"
                                : strerror(cause));
}

void staging_remove(struct staging *staging) {
    remove_copy(staging);
    if (staging->source >= 0)
        close(staging->source);
}
