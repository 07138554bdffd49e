/* unshare(2) would be the plain way, but Docker's default profile forbids it. */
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

/* A system whose glibc lacks it may have filters that do not know it either, and kill. */
#pragma weak close_range
/* NOLINTNEXTLINE(readability-redundant-declaration): glibc has it only from 2.34. */
int close_range(unsigned first, unsigned last, int flags);

enum { RANGE_UNSHARE = 2, CLONE_STACK_SIZE = 128 * 1024 };

/* What a preloaded library prints must not land in a recording. */
static void take_standard_numbers(void) {
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        open("/", O_PATH | O_CLOEXEC);
}

static bool close_copies(void) {
    close(STDIN_FILENO); /* The table may be full. */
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
    take_standard_numbers();
    start->failure = pthread_create(&thread, NULL, start->run, start->argument);
    if (!start->failure)
        pthread_detach(thread);
    return 0;
}

/* Before Linux 5.9. pthread_create always shares its caller's table, so a bare clone with a copy of
 * the table calls it. That borrows this thread's local data, and so this one only waits. */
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

int descriptors_run_apart(void *(*run)(void *), void *argument) {
    if (!close_range || close_range(0, ~0U, RANGE_UNSHARE) != 0)
        return run_in_copy((struct start){run, argument, 0});
    take_standard_numbers();
    run(argument);
    return 0;
}
