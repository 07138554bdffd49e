#include "agent/symbols/system_calls.h"

#include <stdio.h>
#include <sys/syscall.h>

#define CALL(name) [SYS_##name] = #name

/* clang-format off */
static const char *const names[] = {
    CALL(accept), CALL(accept4), CALL(clock_nanosleep), CALL(clone), CALL(close), CALL(connect),
    CALL(copy_file_range), CALL(epoll_pwait), CALL(fallocate), CALL(fcntl), CALL(fdatasync),
    CALL(flock), CALL(fstat), CALL(fsync), CALL(ftruncate), CALL(futex), CALL(getdents64),
    CALL(getrandom), CALL(io_getevents), CALL(ioctl), CALL(madvise), CALL(mmap), CALL(mprotect),
    CALL(mq_timedreceive), CALL(mq_timedsend), CALL(mremap), CALL(msgrcv), CALL(msgsnd),
    CALL(msync), CALL(munmap), CALL(nanosleep), CALL(newfstatat), CALL(openat), CALL(ppoll),
    CALL(pread64), CALL(preadv), CALL(pselect6), CALL(pwrite64), CALL(pwritev), CALL(read),
    CALL(readv), CALL(recvfrom), CALL(recvmmsg), CALL(recvmsg), CALL(restart_syscall),
    CALL(rt_sigsuspend), CALL(rt_sigtimedwait), CALL(sched_yield), CALL(semop), CALL(semtimedop),
    CALL(sendfile), CALL(sendmmsg), CALL(sendmsg), CALL(sendto), CALL(splice), CALL(sync),
    CALL(faccessat), CALL(mkdirat), CALL(unlinkat), CALL(wait4), CALL(waitid), CALL(write), CALL(writev),
#ifdef SYS_poll /* Newer processors lack these. */
    CALL(epoll_wait), CALL(mkdir), CALL(open), CALL(pause), CALL(poll), CALL(rename),
    CALL(select), CALL(stat), CALL(unlink), CALL(vfork), CALL(access), CALL(lstat),
#endif
#ifdef SYS_statx /* From Linux 4.11 on. */
    CALL(statx),
#endif
#ifdef SYS_io_uring_enter /* From Linux 5.1 on. */
    CALL(io_uring_enter),
#endif
#ifdef SYS_epoll_pwait2 /* From Linux 5.11 on. */
    CALL(epoll_pwait2),
#endif
};
/* clang-format on */

void system_calls_name(unsigned number, char *out, size_t size) {
    if (number < sizeof names / sizeof *names && names[number])
        snprintf(out, size, "%s", names[number]);
    else
        snprintf(out, size, "%u", number);
}
