/* Preloaded, it has the kernel kill the process for any system call but those below: what the JVMs,
 * the test programs and the agent make. Each is in systemd's @system-service and in Docker's
 * default profile. Add no other: see docs/safety.md.
 *
 * The variable ALLOWLIST may hold "perf", which allows perf_event_open too, and "old", which fails
 * close_range as Linux did before 5.9. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static const unsigned allowed[] = {SYS_accept,
                                   SYS_accept4,
                                   SYS_bind,
                                   SYS_brk,
                                   SYS_chdir,
                                   SYS_clock_getres,
                                   SYS_clock_gettime,
                                   SYS_clock_nanosleep,
                                   SYS_clone,
                                   SYS_close,
                                   SYS_close_range,
                                   SYS_connect,
                                   SYS_dup,
                                   SYS_dup3,
                                   SYS_epoll_create1,
                                   SYS_epoll_ctl,
                                   SYS_epoll_pwait,
                                   SYS_eventfd2,
                                   SYS_execve,
                                   SYS_exit,
                                   SYS_exit_group,
                                   SYS_faccessat,
                                   SYS_faccessat2,
                                   SYS_fadvise64,
                                   SYS_fallocate,
                                   SYS_fchdir,
                                   SYS_fchmod,
                                   SYS_fcntl,
                                   SYS_flock,
                                   SYS_fstat,
                                   SYS_fstatfs,
                                   SYS_ftruncate,
                                   SYS_futex,
                                   SYS_getcpu,
                                   SYS_getcwd,
                                   SYS_getdents64,
                                   SYS_getegid,
                                   SYS_geteuid,
                                   SYS_getgid,
                                   SYS_getpeername,
                                   SYS_getpid,
                                   SYS_getppid,
                                   SYS_getpriority,
                                   SYS_getrandom,
                                   SYS_getrusage,
                                   SYS_getsockname,
                                   SYS_getsockopt,
                                   SYS_gettid,
                                   SYS_getuid,
                                   SYS_getxattr,
                                   SYS_ioctl,
                                   SYS_kill,
                                   SYS_lgetxattr,
                                   SYS_listen,
                                   SYS_lseek,
                                   SYS_madvise,
                                   SYS_membarrier,
                                   SYS_memfd_create,
                                   SYS_mmap,
                                   SYS_mprotect,
                                   SYS_mremap,
                                   SYS_munmap,
                                   SYS_nanosleep,
                                   SYS_newfstatat,
                                   SYS_openat,
                                   SYS_pipe2,
                                   SYS_prctl,
                                   SYS_pread64,
                                   SYS_prlimit64,
                                   SYS_pwrite64,
                                   SYS_pwritev,
                                   SYS_read,
                                   SYS_readlinkat,
                                   SYS_recvfrom,
                                   SYS_renameat,
                                   SYS_restart_syscall,
                                   SYS_rseq,
                                   SYS_rt_sigaction,
                                   SYS_rt_sigpending,
                                   SYS_rt_sigprocmask,
                                   SYS_rt_sigreturn,
                                   SYS_sched_getaffinity,
                                   SYS_sched_yield,
                                   SYS_sendto,
                                   SYS_set_robust_list,
                                   SYS_set_tid_address,
                                   SYS_setsockopt,
                                   SYS_shutdown,
                                   SYS_sigaltstack,
                                   SYS_socket,
                                   SYS_socketpair,
                                   SYS_statfs,
                                   SYS_statx,
                                   SYS_sysinfo,
                                   SYS_tgkill,
                                   SYS_timer_create,
                                   SYS_timer_delete,
                                   SYS_timer_settime,
                                   SYS_times,
                                   SYS_uname,
                                   SYS_unlinkat,
                                   SYS_wait4,
                                   SYS_waitid,
#ifdef __x86_64__
                                   SYS_access,
                                   SYS_arch_prctl,
                                   SYS_chmod,
                                   SYS_chown,
                                   SYS_dup2,
                                   SYS_epoll_create,
                                   SYS_epoll_wait,
                                   SYS_lstat,
                                   SYS_mkdir,
                                   SYS_open,
                                   SYS_pipe,
                                   SYS_poll,
                                   SYS_readlink,
                                   SYS_rename,
                                   SYS_stat,
                                   SYS_unlink,
                                   SYS_vfork,
#else /* What arm64 has in place of those, and besides. */
                                   SYS_fchmodat,
                                   SYS_fchownat,
                                   SYS_mkdirat,
                                   SYS_msync, /* ZGC probes the address space with it. */
                                   SYS_ppoll,
                                   SYS_sendfile, /* BusyBox's cat, as a child process. */
#endif
                                   SYS_write,
                                   SYS_writev};

enum { ALLOWED_COUNT = sizeof allowed / sizeof *allowed, SPECIAL_COUNT = 4 };

static struct sock_filter *add_rule(struct sock_filter *step, unsigned call, unsigned action) {
    *step++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1);
    *step++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action);
    return step;
}

__attribute__((constructor)) static void install_filter(void) {
    const char *variant = getenv("ALLOWLIST");
    struct sock_filter steps[2 * (ALLOWED_COUNT + SPECIAL_COUNT + 1)], *step = steps;
    *step++ =
        (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr));
    /* Docker fails these two, which glibc and ZGC try. */
    step = add_rule(step, SYS_clone3, SECCOMP_RET_ERRNO | ENOSYS);
    step = add_rule(step, SYS_get_mempolicy, SECCOMP_RET_ERRNO | EPERM);
    if (variant && strstr(variant, "perf"))
        step = add_rule(step, SYS_perf_event_open, SECCOMP_RET_ALLOW);
    if (variant && strstr(variant, "old"))
        step = add_rule(step, SYS_close_range, SECCOMP_RET_ERRNO | ENOSYS);
    for (size_t i = 0; i < ALLOWED_COUNT; i++)
        step = add_rule(step, allowed[i], SECCOMP_RET_ALLOW);
    *step++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
    struct sock_fprog filter = {(unsigned short)(step - steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}
