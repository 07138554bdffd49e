#include "agent/calls/call_clock.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Each end is known to some 50 ns, so the rate is right to 0.01%. */
#define CALIBRATION_TIME (2 * MILLISECOND)

_Atomic double call_clock_nanos_per_tick;

/* The kernel takes a counter off this list if it stops, changes its rate or differs between CPUs.
 */
static bool is_counter_trusted(void) {
    char names[512] = " ";
    int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_read = read(file, names + 1, sizeof names - 2) > 0;
    close(file);
    return is_read && strstr(names, " " ARCH_COUNTER_CLOCKSOURCE " ");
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
