#include "agent/sampling/run_delay.h"

#include "agent/base/clock.h"

/* Reading the counts of switches takes several times as long as reading the delay. */
#define LEAST_TO_DIVIDE (250 * MICROSECOND)
#define FIRST_GUESS (500 * MICROSECOND)
enum { WAITS_AVERAGED = 128 };

static const struct context_switches unknown = {-1, -1};

/* The kernel counts a switch when the thread leaves the CPU, and its wait when it is back. */
static struct context_switches without(struct context_switches switches, enum switch_kind ongoing) {
    switches.voluntary -= switches.voluntary > 0 && ongoing == SWITCH_VOLUNTARY;
    switches.involuntary -= switches.involuntary > 0 && ongoing == SWITCH_INVOLUNTARY;
    return switches;
}

void run_delay_start(struct run_delay *delay, pid_t tid, bool will_divide,
                     enum switch_kind ongoing) {
    struct context_switches switches = will_divide ? proc_task_read_switches(tid) : unknown;
    struct schedule_statistics schedule = proc_task_read_schedule(tid);
    *delay = (struct run_delay){.runs = schedule.runs,
                                .total = max_i64(schedule.delay, 0),
                                .ended = without(switches, ongoing),
                                .begun = switches};
}

static int64_t read_growth(struct run_delay *delay, pid_t tid) {
    struct schedule_statistics schedule = proc_task_read_schedule(tid);
    delay->runs = schedule.runs;
    return max_i64(schedule.delay - delay->total, 0);
}

int64_t run_delay_take(struct run_delay *delay, pid_t tid) {
    int64_t growth = read_growth(delay, tid);
    delay->total += growth;
    delay->ended = delay->begun = unknown;
    return growth;
}

/* The first guess, before any wait has been seen, is that both kinds are equally long. */
static double expected_delay(struct mean_wait mean, int64_t count) {
    return (double)count * (double)(mean.delay + FIRST_GUESS) / (double)(mean.count + 1);
}

static void add_waits(struct mean_wait *mean, int64_t delay, int64_t count) {
    if (mean->count > WAITS_AVERAGED)
        *mean = (struct mean_wait){mean->delay / 2, mean->count / 2};
    mean->delay += delay;
    mean->count += count;
}

/* A period with both kinds of wait is divided by the mean length of each. Those means are learned
 * from the parts in turn, as in expectation maximisation. */
static struct delay_parts divide(struct run_delay *delay, int64_t growth, int64_t wakeups,
                                 int64_t preemptions) {
    double woken = expected_delay(delay->after_wakeup, wakeups);
    double share =
        wakeups ? woken / (woken + expected_delay(delay->after_preemption, preemptions)) : 0;
    struct delay_parts parts = {.after_wakeup = (int64_t)((double)growth * share)};
    parts.after_preemption = growth - parts.after_wakeup;
    add_waits(&delay->after_wakeup, parts.after_wakeup, wakeups);
    add_waits(&delay->after_preemption, parts.after_preemption, preemptions);
    return parts;
}

struct delay_parts run_delay_divide(struct run_delay *delay, pid_t tid, enum switch_kind ongoing,
                                    bool takes_all) {
    int64_t growth = read_growth(delay, tid);
    if (growth < (takes_all ? 1 : LEAST_TO_DIVIDE))
        return (struct delay_parts){0};
    delay->total += growth;
    struct context_switches before = delay->ended;
    delay->begun = proc_task_read_switches(tid);
    delay->ended = without(delay->begun, ongoing);
    /* Without counts, the thread is taken to have done before what it does now. */
    int64_t wakeups = ongoing == SWITCH_VOLUNTARY, preemptions = !wakeups;
    if (before.voluntary >= 0 && delay->ended.voluntary >= 0) {
        preemptions = delay->ended.involuntary - before.involuntary;
        wakeups = delay->ended.voluntary - before.voluntary;
    }
    return divide(delay, growth, max_i64(wakeups, 0), max_i64(preemptions, 0));
}

enum switch_kind run_delay_last_switch(struct run_delay *delay, pid_t tid) {
    struct context_switches before = delay->begun;
    delay->begun = proc_task_read_switches(tid);
    bool has_blocked = delay->begun.voluntary != before.voluntary;
    bool was_preempted = delay->begun.involuntary != before.involuntary;
    return has_blocked == was_preempted ? SWITCH_UNKNOWN
           : has_blocked                ? SWITCH_VOLUNTARY
                                        : SWITCH_INVOLUNTARY;
}
