/* unshare(2) would be the obvious call, but Docker's default seccomp profile forbids it. */
#include "agent/base/descriptor_table.h"

#include "agent/arch/arch.h"
#include "agent/base/seccomp.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not a raw system call: where the C library lacks close_range, a seccomp filter may not know the
 * call either, and kill the process for it. */
#pragma weak close_range
/* NOLINTNEXTLINE(readability-redundant-declaration): glibc has it only from 2.34. */
int close_range(unsigned first, unsigned last, int flags);

enum { CLOSE_RANGE_CALL = 436, RANGE_UNSHARE = 2, CLONE_STACK_SIZE = 128 * 1024 };

/* Occupies descriptors 0 to 2, so that what a preloaded library prints cannot land in a
 * recording. */
static void occupy_standard_descriptors(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        open("/", O_PATH | O_CLOEXEC);
}

static bool close_copies(void) {
    close(STDIN_FILENO); /* Frees a number for opendir, in case the table is full. */
    DIR *listing = opendir("/proc/thread-self/fd");
    if (!listing && errno == ENOENT) { /* Before Linux 3.17. */
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%ld/fd", syscall(SYS_gettid));
        listing = opendir(path);
    }
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd != dirfd(listing))
            close(fd);
    }
    closedir(listing);
    return true;
}

struct start {
    void *(*run)(void *);
    void *argument;
    const pthread_attr_t *attributes;
    int failure;
};

static void start_from_clone(void *argument) {
    struct start *start = argument;
    if (!close_copies()) {
        start->failure = errno;
        return;
    }
    occupy_standard_descriptors();
    start->failure =
        pthread_create(&(pthread_t){0}, start->attributes, start->run, start->argument);
}

/* The fallback without close_range. pthread_create always shares its caller's table, so it is
 * called from a bare clone that has a copy of the table. The clone runs on this thread's
 * thread-local storage, so this thread must do nothing but wait for it. */
static int run_in_copy(struct start start) {
    enum {
        FLAGS = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_CHILD_CLEARTID
    };
    _Alignas(ARCH_STACK_ALIGNMENT) char stack[CLONE_STACK_SIZE];
    atomic_int is_running = 1;
    int tid = arch_clone(start_from_clone, &start, stack + sizeof stack, FLAGS, &is_running);
    if (tid < 0)
        return -tid;
    while (is_running)
        syscall(SYS_futex, &is_running, FUTEX_WAIT, 1, NULL);
    return start.failure;
}

int descriptor_table_run_private(void *(*run)(void *), void *argument) {
    if (!close_range || close_range(0, ~0U, RANGE_UNSHARE) != 0) {
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, AGENT_STACK_SIZE);
        pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
        int failure = run_in_copy((struct start){run, argument, &attributes, 0});
        pthread_attr_destroy(&attributes);
        /* Emulators such as QEMU's user mode refuse that clone, but may pass the call on. */
        if (failure != EINVAL || seccomp_is_on() ||
            syscall(CLOSE_RANGE_CALL, 0, ~0U, RANGE_UNSHARE) != 0)
            return failure;
    }
    occupy_standard_descriptors();
    run(argument);
    return 0;
}
