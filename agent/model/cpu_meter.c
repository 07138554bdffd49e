#include "agent/model/cpu_meter.h"

#include "agent/base/clock.h"
#include "common/hash.h"

/* After this many ticks' worth of unexplained time, any tick takes it. */
enum { OVERDUE_TICKS = 16 };
enum { SIGNALS_BEFORE_PERF = 3 };
/* A thread that runs at random moments falls far short, or short twice in a row, in about one such
 * stretch in 10,000. */
enum { AUDITED_TICKS = 256, SHORT_PERCENT = 85, FAR_SHORT_PERCENT = 75 };
enum { WEIGHT_PER_COST = 5, WALKS_AVERAGED = 16, NOTABLE_EXCESS = 1000 };

static int64_t random_up_to(int64_t limit, uint64_t *random) {
    *random = hash_word(*random, 1);
    return (int64_t)(*random % (uint64_t)limit) + 1;
}

int64_t cpu_meter_start(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                        uint64_t random) {
    meter->accounted = cpu;
    meter->signals = 0;
    meter->audited = (struct audit){0};
    meter->with_perf = meter->is_ahead = false;
    meter->step = max_i64(timing->period, timing->tick);
    for (int i = 0; i < ACTIVITY_COUNT; i++) {
        meter->due[i] = random_up_to(max_i64(timing->intervals[i], 1), &random);
        meter->thinning[i] = (struct thinning){0};
    }
    /* An expiry is noticed only at the next tick, so what is random is the ticks to let pass. */
    return max_i64(1, (random_up_to(meter->step, &random) - 1) / timing->tick * timing->tick);
}

int64_t cpu_meter_timer(struct cpu_meter *meter, int64_t cpu) {
    int64_t time = cpu - atomic_exchange(&meter->accounted, cpu);
    /* The first signal came early by chance, and so stands for a whole step. */
    return meter->signals++ ? time : max_i64(time, meter->step);
}

bool cpu_meter_wants_audit(const struct cpu_meter *meter, const struct timing *timing) {
    return meter->signals == 1 ||
           meter->accounted - meter->audited.cpu >= AUDITED_TICKS * timing->tick;
}

void cpu_meter_audit(struct cpu_meter *meter, int64_t ticks) {
    int64_t cpu = meter->accounted;
    int64_t percent = meter->signals > 1 ? (ticks - meter->audited.ticks) * 100 /
                                               max_i64(cpu - meter->audited.cpu, 1)
                                         : 100;
    meter->audited.is_uneven =
        percent < (meter->audited.was_short ? SHORT_PERCENT : FAR_SHORT_PERCENT);
    meter->audited.was_short = percent < SHORT_PERCENT;
    meter->audited.cpu = cpu;
    meter->audited.ticks = ticks;
}

bool cpu_meter_deserves_perf(const struct cpu_meter *meter) {
    return meter->signals >= SIGNALS_BEFORE_PERF;
}

int64_t cpu_meter_add_perf(struct cpu_meter *meter, const struct timing *timing, int64_t cpu,
                           int64_t kernel_ticks) {
    meter->with_perf = true;
    meter->step = timing->period;
    meter->kernel_ticks = kernel_ticks;
    return cpu_meter_timer(meter, cpu);
}

int64_t cpu_meter_perf(struct cpu_meter *meter) {
    if (meter->is_ahead) {
        meter->is_ahead = false;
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
    /* perf also counts time that a hypervisor took away. Then it skips a signal. */
    meter->is_ahead = missed < -meter->step;
    if (missed <= 0 || (!hit_kernel && missed < OVERDUE_TICKS * max_i64(timing->tick, meter->step)))
        return 0;
    meter->accounted += missed;
    return missed;
}

int64_t cpu_meter_charge(struct cpu_meter *meter, const struct timing *timing,
                         enum activity activity, int64_t time) {
    int64_t interval = timing->intervals[activity];
    if (interval <= meter->step)
        return interval ? time : 0;
    meter->due[activity] -= time;
    int64_t weight =
        meter->due[activity] > 0 ? 0 : (1 - meter->due[activity] / interval) * interval;
    meter->due[activity] += weight;
    return weight;
}

/* The weight goes by an average of earlier walks. If it went by the last one, the stack that
 * follows a deep one would get that one's time. */
int64_t cpu_meter_throttle(struct cpu_meter *meter, enum activity activity, int64_t weight) {
    struct thinning *thinning = &meter->thinning[activity];
    thinning->prepaid -= weight;
    thinning->excess = max_i64(0, thinning->excess + (thinning->prepaid >= 0 ? 1 : -1));
    if (thinning->prepaid >= 0)
        return 0;
    int64_t given = max_i64(-thinning->prepaid, thinning->cost * WEIGHT_PER_COST);
    thinning->prepaid += given;
    return given;
}

bool cpu_meter_note_walk(struct cpu_meter *meter, enum activity activity, int64_t weight,
                         int64_t cost) {
    struct thinning *thinning = &meter->thinning[activity];
    /* Capped, so that one walk in which the thread lost its processor changes little. */
    thinning->cost += (min_i64(cost, weight) - thinning->cost) / WALKS_AVERAGED;
    return thinning->excess >= NOTABLE_EXCESS;
}

int64_t cpu_meter_take_unsampled(struct cpu_meter *meter, int64_t cpu, int64_t slack) {
    int64_t accounted = meter->accounted;
    if (cpu - accounted > slack &&
        atomic_compare_exchange_strong(&meter->accounted, &accounted, cpu))
        return cpu - accounted;
    return 0;
}
