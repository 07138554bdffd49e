#include "agent/clock/patience.h"

#include "agent/clock/now.h"
#include "agent/clock/tasks.h"
#include <poll.h>

int64_t patience_stalled_for(struct progress *progress) {
    int64_t time = now(), cpu = progress->tid ? now_cpu(progress->tid) : -1;
    bool is_long = time - progress->since >= PATIENCE_STALL;
    if (cpu < 0 || cpu != progress->cpu || (is_long && tasks_is_runnable(progress->tid))) {
        progress->cpu = cpu;
        progress->since = time;
        return 0;
    }
    return is_long ? time - progress->since : 0;
}

bool patience_is_cancelled(struct patience patience) {
    return patience.socket >= 0 && poll(&(struct pollfd){patience.socket, 0, 0}, 1, 0) > 0;
}

bool patience_is_over(struct patience patience, int64_t stalled_for) {
    return stalled_for >= patience.stall || patience_is_cancelled(patience);
}
