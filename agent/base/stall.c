#include "agent/base/stall.h"

#include "agent/base/clock.h"
#include "agent/base/proc_task.h"
#include <poll.h>

int64_t stall_duration(struct stall_detector *detector) {
    int64_t time = now(), cpu = detector->tid ? now_cpu(detector->tid) : -1;
    bool is_long = time - detector->since >= STALL_THRESHOLD;
    if (cpu < 0 || cpu != detector->cpu || (is_long && proc_task_is_runnable(detector->tid))) {
        detector->cpu = cpu;
        detector->since = time;
        return 0;
    }
    return is_long ? time - detector->since : 0;
}

bool wait_limit_is_cancelled(struct wait_limit limit) {
    return limit.socket >= 0 && poll(&(struct pollfd){limit.socket, 0, 0}, 1, 0) > 0;
}

bool wait_limit_is_reached(struct wait_limit limit, int64_t stalled_for) {
    return stalled_for >= limit.stall || wait_limit_is_cancelled(limit);
}
