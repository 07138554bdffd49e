#include "agent/model/cpu_meter.h"

#include "agent/base/clock.h"
#include "common/hash.h"

/* Time that perf has missed normally goes to a tick that finds the thread in the kernel. Once there
 * is this many ticks' worth, any tick takes it. */
enum { OVERDUE_TICKS = 16 };
enum { SIGNALS_BEFORE_PERF = 3, STEP_VARIES_ONE_IN = 16 };
enum { WEIGHT_PER_COST = 5, WALKS_AVERAGED = 16, EXCESS_TO_WARN = 1000 };

static int64_t random_up_to(int64_t limit, uint64_t *random) {
    *random = hash_word(*random, 1);
    return (int64_t)(*random % (uint64_t)limit) + 1;
}

int64_t cpu_meter_start(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                        uint64_t random) {
    meter->accounted = cpu;
    meter->signals = 0;
    meter->advance = 0;
    meter->with_perf = meter->perf_is_ahead = false;
    meter->step = max_i64(timing->period, timing->tick);
    for (int i = 0; i < ACTIVITY_COUNT; i++) {
        meter->due[i] = random_up_to(max_i64(timing->intervals[i], 1), &random);
        meter->throttle[i] = (struct throttle){0};
    }
    /* The kernel notices an expiry only at the next tick, so what we pick at random is the number
     * of whole ticks to let pass. */
    return max_i64(1, (random_up_to(meter->step, &random) - 1) / timing->tick * timing->tick);
}

int64_t cpu_meter_timer(struct cpu_meter *meter, int64_t cpu) {
    int64_t time = cpu - atomic_exchange(&meter->accounted, cpu);
    if (meter->signals++)
        return time;
    /* The first signal comes after a random part of a step, and stands for a whole one. */
    meter->advance = max_i64(meter->step - time, 0);
    return time + meter->advance;
}

bool cpu_meter_is_ready_for_perf(const struct cpu_meter *meter) {
    return meter->signals >= SIGNALS_BEFORE_PERF;
}

int64_t cpu_meter_vary_step(int64_t period, uint64_t random) {
    int64_t most = period / STEP_VARIES_ONE_IN, least = most / 4;
    int64_t change = least + random_up_to(most - least, &random);
    return random >> 63 ? period + change : period - change;
}

int64_t cpu_meter_add_perf(struct cpu_meter *meter, int64_t step, int64_t cpu,
                           int64_t kernel_ticks) {
    int64_t time = cpu - atomic_exchange(&meter->accounted, cpu);
    int64_t change = max_i64(step / 2 - meter->advance, -time);
    meter->advance += change;
    meter->with_perf = true;
    meter->step = step;
    meter->kernel_ticks = kernel_ticks;
    meter->signals = SIGNALS_BEFORE_PERF;
    return time + change;
}

int64_t cpu_meter_perf(struct cpu_meter *meter) {
    if (meter->perf_is_ahead) {
        meter->perf_is_ahead = false;
        return 0;
    }
    meter->accounted += meter->step;
    return meter->step;
}

int64_t cpu_meter_kernel_time(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                              int64_t kernel_ticks) {
    bool hit_kernel = kernel_ticks - meter->kernel_ticks >= timing->tick / 2;
    meter->kernel_ticks = kernel_ticks;
    /* On average, half a step has passed since perf's last signal. */
    int64_t missed = cpu - meter->accounted - meter->step / 2;
    /* perf also counts steal time, which the CPU clock does not. If it is more than a step ahead,
     * its next signal is skipped. */
    meter->perf_is_ahead = missed < -meter->step;
    if (missed <= 0 || (!hit_kernel && missed < OVERDUE_TICKS * max_i64(timing->tick, meter->step)))
        return 0;
    meter->accounted += missed;
    return missed;
}

int64_t cpu_meter_charge(struct cpu_meter *meter, const struct timing *timing,
                         enum activity activity, int64_t time) {
    int64_t interval = timing->intervals[activity];
    if (interval - (meter->with_perf ? interval / STEP_VARIES_ONE_IN : 0) <= meter->step)
        return interval ? time : 0;
    meter->due[activity] -= time;
    int64_t weight =
        meter->due[activity] > 0 ? 0 : (1 - meter->due[activity] / interval) * interval;
    meter->due[activity] += weight;
    return weight;
}

/* The weight depends on an average of earlier walks. If it depended on the last walk alone, the
 * stack that follows a deep one would get the deep one's time. */
int64_t cpu_meter_throttle(struct cpu_meter *meter, enum activity activity, int64_t weight) {
    struct throttle *throttle = &meter->throttle[activity];
    throttle->covered -= weight;
    throttle->excess = max_i64(0, throttle->excess + (throttle->covered >= 0 ? 1 : -1));
    if (throttle->covered >= 0)
        return 0;
    int64_t given = max_i64(-throttle->covered, throttle->cost * WEIGHT_PER_COST);
    throttle->covered += given;
    return given;
}

bool cpu_meter_note_walk(struct cpu_meter *meter, enum activity activity, int64_t weight,
                         int64_t cost) {
    struct throttle *throttle = &meter->throttle[activity];
    /* The cost is capped, so that one walk during which the thread was preempted changes little. */
    throttle->cost += (min_i64(cost, weight) - throttle->cost) / WALKS_AVERAGED;
    return throttle->excess >= EXCESS_TO_WARN;
}

int64_t cpu_meter_take_unsampled(struct cpu_meter *meter, int64_t cpu, int64_t slack) {
    int64_t accounted = meter->accounted;
    if (cpu - accounted > slack &&
        atomic_compare_exchange_strong(&meter->accounted, &accounted, cpu))
        return cpu - accounted;
    return 0;
}
