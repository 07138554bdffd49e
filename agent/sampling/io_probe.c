#include "agent/sampling/io_probe.h"

#include "agent/arch/safe_fetch.h"
#include "agent/sampling/socket_target.h"
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

/* What a system call's first arguments are. */
enum shape {
    SHAPE_OTHER,
    SHAPE_DESCRIPTOR,
    SHAPE_SOCKET,
    SHAPE_CONNECT, /* A socket, an address and its size. */
    SHAPE_EPOLL,
    SHAPE_POLL, /* An array of struct pollfd, and its length. */
    SHAPE_PATH,
    SHAPE_PATH_AT, /* A folder's descriptor, and a path. */
};

#define D(name) [SYS_##name] = SHAPE_DESCRIPTOR
#define S(name) [SYS_##name] = SHAPE_SOCKET
#define P(name) [SYS_##name] = SHAPE_PATH
#define AT(name) [SYS_##name] = SHAPE_PATH_AT

/* `close` is left out: its number is free while it waits. sendfile is taken to wait for its output.
 */
/* clang-format off */
static const uint8_t shapes[] = {
    D(copy_file_range), D(fallocate), D(fcntl), D(fdatasync), D(flock), D(fstat), D(fsync),
    D(ftruncate), D(getdents64), D(ioctl), D(pread64), D(preadv), D(pwrite64), D(pwritev), D(read),
    D(readv), D(sendfile), D(write), D(writev),
    S(accept), S(accept4), S(recvfrom), S(recvmmsg), S(recvmsg), S(sendmmsg), S(sendmsg), S(sendto),
    AT(faccessat), AT(mkdirat), AT(newfstatat), AT(openat), AT(unlinkat),
    [SYS_connect] = SHAPE_CONNECT, [SYS_epoll_pwait] = SHAPE_EPOLL, [SYS_ppoll] = SHAPE_POLL,
#ifdef SYS_poll /* Newer processors lack these. */
    P(access), P(lstat), P(mkdir), P(open), P(rename), P(stat), P(unlink),
    [SYS_epoll_wait] = SHAPE_EPOLL, [SYS_poll] = SHAPE_POLL,
#endif
#ifdef SYS_statx /* From Linux 4.11 on. */
    AT(statx),
#endif
#ifdef SYS_epoll_pwait2 /* From Linux 5.11 on. */
    [SYS_epoll_pwait2] = SHAPE_EPOLL,
#endif
};
/* clang-format on */

/* The targets of sockets, by descriptor. An entry is the inode, shifted, and the target. */
enum { CACHE_SIZE = 16384, TARGET_BITS = 16 };
static _Atomic uint64_t cache[CACHE_SIZE];
static atomic_bool is_cache_used;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The links are as proc_pid_fd(5) describes them. */
static enum descriptor_kind kind_of(const char *link) {
    static const struct {
        const char *start;
        enum descriptor_kind kind;
    } kinds[] = {{"socket:", DESCRIPTOR_SOCKET},
                 {"pipe:", DESCRIPTOR_PIPE},
                 {"/dev/shm/", DESCRIPTOR_FILE},
                 {"/dev/", DESCRIPTOR_DEVICE},
                 {"/", DESCRIPTOR_FILE},
                 {"anon_inode:[eventpoll]", DESCRIPTOR_EPOLL},
                 {"anon_inode:[eventfd]", DESCRIPTOR_EVENT},
                 {"anon_inode:[timerfd]", DESCRIPTOR_TIMER},
                 {"anon_inode:inotify", DESCRIPTOR_WATCH}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (starts_with(link, kinds[i].start))
            return kinds[i].kind;
    return *link ? DESCRIPTOR_OTHER : DESCRIPTOR_NONE;
}

static uint64_t socket_inode(const char *link) {
    return starts_with(link, "socket:[") ? strtoull(strchr(link, '[') + 1, NULL, 10) : 0;
}

static void read_descriptor(struct io_probe *probe, int fd, bool with_target) {
    probe->fd = fd;
    proc_task_read_descriptor(probe->tid, fd, probe->name, sizeof probe->name);
    probe->io.descriptor = kind_of(probe->name);
    probe->socket = with_target ? socket_inode(probe->name) : 0;
    if (!with_target || *probe->name != '/')
        *probe->name = '\0';
}

/* poll passes over entries whose descriptor is negative. */
static void read_polled(struct io_probe *probe, uintptr_t array, size_t count, bool with_target) {
    enum { MOST_ENTRIES = 8 };
    struct pollfd entries[MOST_ENTRIES];
    int fd = -1;
    bool is_several = count > MOST_ENTRIES;
    if (!is_several && !safe_fetch_bytes(entries, array, count * sizeof *entries))
        return;
    for (size_t i = 0; !is_several && i < count; i++) {
        is_several = fd >= 0 && entries[i].fd >= 0 && entries[i].fd != fd;
        fd = entries[i].fd >= 0 ? entries[i].fd : fd;
    }
    if (is_several)
        probe->io.descriptor = DESCRIPTOR_SEVERAL;
    else if (fd >= 0)
        read_descriptor(probe, fd, with_target);
}

static void read_address(struct io_probe *probe, uintptr_t from, size_t size) {
    struct sockaddr_storage address = {0};
    if (size < sizeof address && safe_fetch_bytes(&address, from, size))
        snprintf(probe->name, sizeof probe->name, "%s",
                 socket_target_of_address(&address, size).name);
}

/* glibc's fstat is newfstatat with an empty path. */
static void read_path(struct io_probe *probe, int folder, uintptr_t from, bool with_target) {
    if (!safe_fetch8(from)) {
        read_descriptor(probe, folder, with_target);
        return;
    }
    probe->io.descriptor = DESCRIPTOR_FILE;
    size_t length = 0;
    while (with_target && length < sizeof probe->name - 1 &&
           (probe->name[length] = (char)safe_fetch8(from + length)) != '\0')
        length++;
    probe->name[length] = '\0';
}

static void reset(struct io_probe *probe, pid_t tid) {
    probe->io = (struct io_wait){0};
    probe->tid = tid;
    probe->socket = 0;
    *probe->name = '\0';
}

void io_probe_begin(struct io_probe *probe, pid_t tid, const struct system_call *call,
                    bool with_target) {
    const uint64_t *arguments = call->arguments;
    bool is_call = call->number >= 0 && call->number <= UINT16_MAX - IO_FIRST_CALL;
    reset(probe, tid);
    probe->io.call = call->is_hidden ? IO_CALL_HIDDEN
                     : is_call       ? (uint16_t)(IO_FIRST_CALL + call->number)
                                     : IO_CALL_NONE;
    enum shape shape =
        is_call && (size_t)call->number < sizeof shapes ? shapes[call->number] : SHAPE_OTHER;
    if (shape == SHAPE_SOCKET || shape == SHAPE_CONNECT || shape == SHAPE_EPOLL)
        probe->io.descriptor = shape == SHAPE_EPOLL ? DESCRIPTOR_EPOLL : DESCRIPTOR_SOCKET;
    if (shape == SHAPE_DESCRIPTOR || (shape == SHAPE_SOCKET && with_target))
        read_descriptor(probe, (int)arguments[0], with_target);
    else if (shape == SHAPE_CONNECT && with_target)
        read_address(probe, arguments[1], (uint32_t)arguments[2]);
    else if (shape == SHAPE_POLL)
        read_polled(probe, arguments[0], (uint32_t)arguments[1], with_target);
    else if (shape == SHAPE_PATH)
        read_path(probe, -1, arguments[0], with_target);
    else if (shape == SHAPE_PATH_AT)
        read_path(probe, (int)arguments[0], arguments[1], with_target);
}

void io_probe_begin_unmounted(struct io_probe *probe, pid_t tid, int fd, bool with_target) {
    reset(probe, tid);
    probe->io.call = IO_CALL_UNMOUNTED;
    read_descriptor(probe, fd, with_target);
}

static uint16_t find_socket_target(const struct io_probe *probe) {
    _Atomic uint64_t *entry = &cache[(unsigned)probe->fd % CACHE_SIZE];
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if (known >> TARGET_BITS == probe->socket)
        return (uint16_t)known;
    struct socket_target found = socket_target_read(probe->fd);
    /* The number may have been closed and reused meanwhile. */
    char link[64];
    proc_task_read_descriptor(probe->tid, probe->fd, link, sizeof link);
    if (socket_inode(link) != probe->socket)
        return 0;
    uint16_t target =
        *found.name ? io_targets_add(found.name, *found.group ? found.group : NULL) : 0;
    if (found.is_final) {
        is_cache_used = true;
        atomic_store_explicit(entry, probe->socket << TARGET_BITS | target, memory_order_relaxed);
    }
    return target;
}

static uint16_t add_path(const char *path) {
    char group[PATH_MAX + 2];
    const char *slash = strrchr(path, '/');
    snprintf(group, sizeof group, "%.*s*", slash ? (int)(slash + 1 - path) : 0, path);
    return io_targets_add(path, group);
}

struct io_wait io_probe_finish(const struct io_probe *probe) {
    struct io_wait io = probe->io;
    if (probe->socket)
        io.target = find_socket_target(probe);
    else if (*probe->name)
        io.target = io.descriptor == DESCRIPTOR_SOCKET ? io_targets_add(probe->name, NULL)
                                                       : add_path(probe->name);
    return io;
}

size_t io_probe_memory(void) { return io_targets_memory() + (is_cache_used ? sizeof cache : 0); }

void io_probe_forget(void) {
    for (size_t i = 0; is_cache_used && i < CACHE_SIZE; i++)
        atomic_store_explicit(&cache[i], 0, memory_order_relaxed);
    is_cache_used = false;
    io_targets_forget();
}
