#include "common/clocks.h"

#include <stdbool.h>

/* Linux ticks 24 to 1,200 times a second. */
static bool is_possible_tick(int64_t tick) { return tick >= SECOND / 1200 && tick <= SECOND / 24; }

/* A sandbox may claim any resolution for the clock that advances at ticks. Then the tick is one
 * step of the CPU clock that counts them. If that is no help either, it is gVisor's. */
int64_t clocks_find_tick(void) {
    const int64_t sandbox_tick = 10 * MILLISECOND;
    struct timespec claimed = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &claimed);
    if (is_possible_tick(claimed.tv_nsec))
        return claimed.tv_nsec;
    clockid_t ticks = clocks_of_thread(0, CPU_TICKS_ALL);
    int64_t first = clocks_read(ticks), step = 0;
    int64_t deadline = clocks_read(CLOCK_MONOTONIC) + 20 * sandbox_tick;
    while (first >= 0 && !step && clocks_read(CLOCK_MONOTONIC) < deadline)
        step = clocks_read(ticks) - first;
    return is_possible_tick(step) ? step : sandbox_tick;
}
