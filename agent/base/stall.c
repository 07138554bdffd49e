#include "agent/base/stall.h"

#include "agent/base/clock.h"
#include "agent/base/proc_task.h"
#include <poll.h>

int64_t stall_duration(struct stall_detector *progress) {
    int64_t time = now(), cpu = progress->tid ? now_cpu(progress->tid) : -1;
    bool is_long = time - progress->since >= STALL_THRESHOLD;
    if (cpu < 0 || cpu != progress->cpu || (is_long && proc_task_is_runnable(progress->tid))) {
        progress->cpu = cpu;
        progress->since = time;
        return 0;
    }
    return is_long ? time - progress->since : 0;
}

bool wait_limit_is_cancelled(struct wait_limit patience) {
    return patience.socket >= 0 && poll(&(struct pollfd){patience.socket, 0, 0}, 1, 0) > 0;
}

bool wait_limit_is_reached(struct wait_limit patience, int64_t stalled_for) {
    return stalled_for >= patience.stall || wait_limit_is_cancelled(patience);
}
