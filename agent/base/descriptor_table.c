/* unshare(2) would be the obvious call, but Docker's default seccomp profile forbids it. */
#include "agent/base/descriptor_table.h"

#include "agent/arch/arch.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Not a raw system call: where glibc lacks close_range, a seccomp filter may not know the call
 * either, and kill the process for it. */
#pragma weak close_range
/* NOLINTNEXTLINE(readability-redundant-declaration): glibc has it only from 2.34. */
int close_range(unsigned first, unsigned last, int flags);

enum { RANGE_UNSHARE = 2, CLONE_STACK_SIZE = 128 * 1024 };

/* Occupies descriptors 0 to 2, so that what a preloaded library prints cannot land in a
 * recording. */
static void occupy_standard_descriptors(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        open("/", O_PATH | O_CLOEXEC);
}

static bool close_copies(void) {
    close(STDIN_FILENO); /* Frees a number for opendir, in case the table is full. */
    DIR *listing = opendir("/proc/thread-self/fd");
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
    int failure;
};

static int start_from_clone(void *argument) {
    struct start *start = argument;
    pthread_t thread;
    if (!close_copies()) {
        start->failure = errno;
        return 0;
    }
    occupy_standard_descriptors();
    start->failure = pthread_create(&thread, NULL, start->run, start->argument);
    if (!start->failure)
        pthread_detach(thread);
    return 0;
}

/* The fallback for kernels before 5.9. pthread_create always shares its caller's table, so it is
 * called from a bare clone that has a copy of the table. The clone runs on this thread's
 * thread-local storage, so this thread must do nothing but wait for it. */
static int run_in_copy(struct start start) {
    enum {
        FLAGS = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_CHILD_CLEARTID
    };
    _Alignas(ARCH_STACK_ALIGNMENT) char stack[CLONE_STACK_SIZE];
    atomic_int is_running = 1;
    if (clone(start_from_clone, stack + sizeof stack, FLAGS, &start, NULL, NULL, &is_running) < 0)
        return errno;
    while (is_running)
        syscall(SYS_futex, &is_running, FUTEX_WAIT, 1, NULL);
    return start.failure;
}

int descriptor_table_run_private(void *(*run)(void *), void *argument) {
    if (!close_range || close_range(0, ~0U, RANGE_UNSHARE) != 0)
        return run_in_copy((struct start){run, argument, 0});
    occupy_standard_descriptors();
    run(argument);
    return 0;
}
