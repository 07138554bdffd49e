#include "agent/calls/call_clock.h"

#include "agent/base/kernel_file.h"
#include <string.h>

/* Each end is known to some 50 ns, so the rate is right to 0.01%. */
#define CALIBRATION_TIME (2 * MILLISECOND)

_Atomic double call_clock_nanos_per_tick;

/* The kernel takes a counter off this list if it stops, changes its rate or differs between CPUs.
 */
static bool is_counter_trusted(void) {
    struct buffer text = {0};
    char *names = kernel_file_read(&text, "/sys/devices/system/clocksource/clocksource0",
                                   "available_clocksource");
    bool is_listed = false;
    for (const char *name; (name = strsep(&names, " \n")) != NULL;)
        is_listed |= strcmp(name, ARCH_COUNTER_CLOCKSOURCE) == 0;
    buffer_free(&text);
    return is_listed;
}

struct reading {
    int64_t ticks, nanos;
};

/* Both clocks at one moment: of several attempts, the one that was disturbed least. */
static struct reading read_both(void) {
    enum { ATTEMPTS = 16 };
    struct reading best = {0};
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < ATTEMPTS; i++) {
        int64_t before = now(), ticks = arch_read_counter(), gap = now() - before;
        if (gap < shortest) {
            shortest = gap;
            best = (struct reading){ticks, before + gap / 2};
        }
    }
    return best;
}

void call_clock_calibrate(void) {
    static atomic_bool is_done;
    if (atomic_exchange(&is_done, true) || !is_counter_trusted())
        return;
    struct reading first = read_both();
    struct timespec until = now_as_timespec(first.nanos + CALIBRATION_TIME);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) &&
           now() < first.nanos + CALIBRATION_TIME)
        continue;
    struct reading second = read_both();
    if (first.ticks > 0 && second.ticks > first.ticks)
        call_clock_nanos_per_tick =
            (double)(second.nanos - first.nanos) / (double)(second.ticks - first.ticks);
}
