/* No system call tells what a filter does, so a child process, which inherits the filter, tries the
 * call. The child shares our memory, since copying a large heap's page tables would stop the
 * JVM. */
#include "agent/base/seccomp.h"

#include "agent/arch/arch.h"
#include "agent/base/proc_task.h"
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_STACK_SIZE = 32 * 1024 };

bool seccomp_is_on(void) {
    int mode = prctl(PR_GET_SECCOMP);
    return mode > 0 || (mode < 0 && errno != EINVAL); /* EINVAL: the kernel has no seccomp. */
}

/* Before Linux 5.16, a signal that dumps core kills all processes that share the memory. */
static bool core_dump_spares_parent(void) {
    struct utsname system = {0};
    char *rest;
    uname(&system);
    long major = strtol(system.release, &rest, 10), minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
    return major > 5 || (major == 5 && minor >= 16);
}

/* Finds an RLIMIT_CORE under which no core is dumped, or returns false. If core_pattern is a pipe,
 * only a limit of 1 prevents the dump; if it is a socket, none does (core(5), fs/coredump.c). */
static bool find_core_limit(struct rlimit *limit) {
    char kind = '@';
    int fd = open("/proc/sys/kernel/core_pattern", O_RDONLY | O_CLOEXEC);
    bool is_known = fd >= 0 && read(fd, &kind, 1) == 1;
    if (fd >= 0)
        close(fd);
    is_known = is_known && getrlimit(RLIMIT_CORE, limit) == 0;
    limit->rlim_cur = kind == '|';
    return is_known && kind != '@' && limit->rlim_cur <= limit->rlim_max;
}

struct child {
    void (*make)(void);
    struct rlimit core_limit;
    volatile bool has_returned;
};

static void run_child(void *argument) {
    struct child *child = argument;
    if (setrlimit(RLIMIT_CORE, &child->core_limit) == 0) {
        child->make();
        child->has_returned = true;
    }
}

/* The child has no exit signal, so the application gets no SIGCHLD and its wait does not see it. */
static bool survives_in_child(struct child child) {
    _Alignas(ARCH_STACK_ALIGNMENT) char stack[CHILD_STACK_SIZE];
    pid_t pid = arch_clone(run_child, &child, stack + sizeof stack, CLONE_VM | CLONE_VFORK, NULL);
    while (pid > 0 && waitpid(pid, NULL, (int)__WCLONE) < 0 && errno == EINTR) {
    }
    return child.has_returned;
}

bool seccomp_allows(struct seccomp_trial *trial, struct error *why) {
    if (!seccomp_is_on())
        return true;
    struct child child = {.make = trial->make};
    long filters = proc_task_count_filters((pid_t)syscall(SYS_gettid));
    if (filters <= 0 || (filters != trial->filters &&
                         (!core_dump_spares_parent() || !find_core_limit(&child.core_limit))))
        return error_set(why, "the JVM has a seccomp filter, and on this system there is no safe "
                              "way to find out whether that kills for it");
    if (filters != trial->filters) {
        trial->has_survived = survives_in_child(child);
        trial->filters = filters;
    }
    return trial->has_survived || error_set(why, "the JVM's seccomp filter does not allow it");
}
