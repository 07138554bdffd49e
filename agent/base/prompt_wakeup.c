#include "agent/base/prompt_wakeup.h"

#include "agent/base/seccomp.h"
#include "common/units.h"
#include <sched.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLICE (100 * MICROSECOND)

/* So many wake-ups that are this late show a busy machine. */
#define LATE (500 * MICROSECOND)
enum { LATE_WAKEUPS = 3 };

/* The first version of the kernel's struct sched_attr, which older C libraries lack. */
struct schedule_attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

static void try_calls(void) {
    syscall(SYS_sched_getscheduler, 0);
    syscall(SYS_sched_setattr, 0, NULL, 0);
}

/* A thread with a shorter slice than the running one preempts that. Without slack, the thread's
 * timers are not moved to expire together with the application's. */
static void request(void) {
    struct seccomp_trial trial = {.make = try_calls};
    prctl(PR_SET_TIMERSLACK, 1);
    if (!seccomp_allows(&trial, &(struct error){0}) || sched_getscheduler(0) != SCHED_OTHER)
        return;
    struct schedule_attributes attributes = {.size = sizeof attributes,
                                             .policy = SCHED_OTHER,
                                             .nice = getpriority(PRIO_PROCESS, 0),
                                             .runtime = SHORTEST_SLICE};
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void prompt_wakeup_note(struct lateness *lateness, int64_t delay) {
    if (delay > LATE && lateness->count < LATE_WAKEUPS && ++lateness->count == LATE_WAKEUPS)
        request();
}
