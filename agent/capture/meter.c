#include "agent/capture/meter.h"

#include "agent/clock/now.h"
#include "common/hash.h"

/* After this many ticks' worth of unexplained time, any tick takes it. */
enum { OVERDUE_TICKS = 16 };

static int64_t random_up_to(int64_t limit, uint64_t *random) {
    *random = hash_word(*random, 1);
    return (int64_t)(*random % (uint64_t)limit) + 1;
}

int64_t meter_start(struct meter *meter, const struct pace *pace, bool with_perf, int64_t cpu,
                    int64_t kernel_ticks, uint64_t random) {
    meter->accounted = cpu;
    meter->kernel_ticks = kernel_ticks;
    meter->with_perf = with_perf;
    meter->started = meter->is_ahead = false;
    meter->step = with_perf ? pace->period : later(pace->period, pace->tick);
    for (int i = 0; i < ACTIVITY_COUNT; i++) {
        /* As if the thread had always been running: part of each interval has passed. */
        bool is_thinned = pace->intervals[i] > meter->step;
        meter->due[i] = is_thinned ? random_up_to(pace->intervals[i], &random) : 0;
        meter->owed[i] = is_thinned ? pace->intervals[i] - meter->due[i] : 0;
    }
    /* An expiry is noticed only at the next tick, so it is set a tick early. */
    return later(1, random_up_to(meter->step, &random) - pace->tick);
}

int64_t meter_timer(struct meter *meter, int64_t cpu) {
    int64_t time = cpu - atomic_exchange(&meter->accounted, cpu);
    /* The first signal came early by chance, and so stands for a whole step. */
    int64_t least = meter->started ? 0 : meter->step;
    meter->started = true;
    return later(time, least);
}

int64_t meter_perf(struct meter *meter) {
    if (meter->is_ahead) {
        meter->is_ahead = false;
        return 0;
    }
    meter->accounted += meter->step;
    return meter->step;
}

int64_t meter_beside_perf(struct meter *meter, const struct pace *pace, int64_t cpu,
                          int64_t kernel_ticks) {
    bool hit_kernel = kernel_ticks - meter->kernel_ticks >= pace->tick / 2;
    meter->kernel_ticks = kernel_ticks;
    /* On average, half a step has passed since perf's last signal. */
    int64_t missed = cpu - meter->accounted - meter->step / 2;
    /* perf also counts time that a hypervisor took away. Then it skips a signal. */
    meter->is_ahead = missed < -meter->step;
    if (missed <= 0 || (!hit_kernel && missed < OVERDUE_TICKS * later(pace->tick, meter->step)))
        return 0;
    meter->accounted += missed;
    return missed;
}

int64_t meter_charge(struct meter *meter, const struct pace *pace, enum activity activity,
                     int64_t time) {
    int64_t interval = pace->intervals[activity];
    if (interval <= meter->step)
        return interval ? time : 0;
    int64_t weight = meter->owed[activity] += time;
    meter->due[activity] -= time;
    if (meter->due[activity] > 0)
        return 0;
    meter->due[activity] = meter->due[activity] % interval + interval;
    meter->owed[activity] = 0;
    return weight;
}

int64_t meter_take_unseen(struct meter *meter, int64_t cpu, int64_t slack) {
    int64_t accounted = meter->accounted;
    if (cpu - accounted > slack &&
        atomic_compare_exchange_strong(&meter->accounted, &accounted, cpu))
        return cpu - accounted;
    return 0;
}
