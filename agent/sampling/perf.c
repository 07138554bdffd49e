#include "agent/sampling/perf.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/seccomp.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(pid_t tid, int64_t period) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = (uint64_t)period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    long descriptor = syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    /* Linux has that flag from 3.14. No thread with the agent's descriptors calls exec. */
    if (descriptor < 0 && errno == EINVAL)
        descriptor = syscall(SYS_perf_event_open, &event, tid, -1, -1, 0);
    return (int)descriptor;
}

static void try_event(void) { open_event(0, SECOND); }

static bool seccomp_allows_perf(struct error *err) {
    static struct seccomp_trial trial = {.make = try_event};
    return seccomp_allows(&trial, err) ||
           error_set(err, "perf is not used: %s; allow perf_event_open there", err->text);
}

bool perf_check(struct error *err) {
    if (!seccomp_allows_perf(err))
        return false;
    int descriptor = open_event(0, SECOND);
    if (descriptor < 0)
        return error_set(err,
                         "perf is not available (%s); set kernel.perf_event_paranoid to 2 or "
                         "less and allow perf_event_open",
                         strerror(errno));
    close(descriptor);
    return true;
}

/* The limit on descriptors applies to each table, and the agent's files and sockets need room. */
static bool leaves_room(int descriptor) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    errno = EMFILE;
    return (rlim_t)descriptor < limit.rlim_cur / 2;
}

int perf_open(pid_t tid, int64_t period, int signal, struct error *why) {
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    /* If the thread has ended, another process may have its id. */
    if (!seccomp_allows_perf(why) || now_cpu(tid) < 0)
        return -1;
    int event = open_event(tid, period);
    if (event >= 0 && leaves_room(event) && fcntl(event, F_SETSIG, signal) == 0 &&
        fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0)
        return event;
    if (errno != ESRCH)
        error_set(why, "perf has no room for them (%s); raise ulimit -n", strerror(errno));
    if (event >= 0)
        close(event);
    return -1;
}

bool perf_set_period(int descriptor, int64_t period) {
    return ioctl(descriptor, PERF_EVENT_IOC_PERIOD, &period) == 0;
}

static void close_privately(void *descriptor) { close(*(const int *)descriptor); }

void perf_close(int descriptor) {
    struct error
        unused; /* The thread that it could fail to start has run since the recording began. */
    agent_thread_call_private(close_privately, &descriptor, &unused);
}
