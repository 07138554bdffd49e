#include "agent/sampling/perf.h"

#include "agent/base/clock.h"
#include "agent/base/log.h"
#include "agent/base/seccomp.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static int open_event(pid_t tid, int64_t period) {
    struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof event,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = (uint64_t)period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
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

void *perf_open(pid_t tid, int64_t period, int signal, int *descriptor) {
    struct f_owner_ex owner = {F_OWNER_TID, tid};
    void *page = MAP_FAILED;
    struct error why;
    if (!seccomp_allows_perf(&why)) {
        LOG_WARNING_ONCE(
            "further threads are sampled at the kernel's tick, with weights to match: %s",
            why.text);
        return NULL;
    }
    if (now_cpu(tid) < 0) /* The thread has ended, and another process may have its id. */
        return NULL;
    int event = *descriptor = open_event(tid, period);
    if (event >= 0 && fcntl(event, F_SETSIG, signal) == 0 &&
        fcntl(event, F_SETOWN_EX, &owner) == 0 && fcntl(event, F_SETFL, O_ASYNC) == 0)
        page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED, event, 0);
    if (page == MAP_FAILED && errno != ESRCH)
        LOG_WARNING_ONCE("some threads are sampled at the kernel's tick, with weights to match: "
                         "perf has no room for them (%s); raise ulimit -l or ulimit -n",
                         strerror(errno));
    if (event >= 0)
        close(event);
    return page == MAP_FAILED ? NULL : page;
}

void perf_close(void *page) {
    if (page)
        munmap(page, (size_t)getpagesize());
}
