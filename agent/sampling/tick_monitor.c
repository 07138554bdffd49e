#include "agent/sampling/tick_monitor.h"

#include "agent/base/clock.h"
#include "agent/base/pages.h"
#include <string.h>

/* A thread is checked once it has run for this long. */
#define LEAST_CPU (200 * MICROSECOND)
/* How long contention counts after it was seen, and how long a thread keeps perf after its last
 * need of it. perf makes each context switch dearer, so a thread does not keep it for good. */
#define CONTENTION_LASTS (2 * SECOND)
#define PERF_LASTS (10 * SECOND)
#define FADE_PERIOD SECOND

/* A jitter thread takes about half a percent of a CPU. There are none unless the threads without
 * perf use a twentieth of a CPU. Then there are up to two, and two more for each CPU that they use.
 */
enum { JITTER_FROM_ONE_IN = 20, FEWEST_JITTER_THREADS = 2, JITTER_THREADS_PER_CPU = 2 };

struct monitored_thread {
    enum { UNSEEN, CPU_READ, ALL_READ } stage;
    struct tick_evidence clocks; /* Its totals at the last check. */
    int64_t delay;               /* Likewise. */
    struct tick_evidence evidence;
    int64_t perf_until;
};

/* What one check has found of all threads. */
struct findings {
    int64_t time, cpu, contended_cpu;
    bool is_missed; /* Ticks seem to miss a thread that has no perf. */
};

size_t tick_monitor_bytes_per_thread(void) { return sizeof(struct monitored_thread); }

bool tick_monitor_init(struct tick_monitor *monitor, struct timers *timers,
                       struct capture *capture) {
    *monitor = (struct tick_monitor){.timers = timers,
                                     .capture = capture,
                                     .capacity = threads_capacity(),
                                     .last_check = now(),
                                     .jitter.timers = timers};
    monitor->threads = pages_map(monitor->capacity * sizeof *monitor->threads);
    return monitor->threads != NULL;
}

void tick_monitor_free(struct tick_monitor *monitor) {
    jitter_stop(&monitor->jitter);
    pages_unmap(monitor->threads, monitor->capacity * sizeof *monitor->threads);
}

static bool is_agents(const struct thread *thread) {
    static const char prefix[] = "sampler-";
    char name[OS_NAME_SIZE];
    threads_get_os_name(thread, name);
    return thread->is_agent || (!thread->object && strncmp(name, prefix, strlen(prefix)) == 0);
}

/* An idle CPU also takes a moment to wake. Only waits that are a fair part of a tick on average
 * show that the thread has waited for another thread's time slice to end. */
static bool is_contended(struct tick_evidence period, int64_t delay, int64_t tick) {
    return delay >= tick && delay >= period.cpu / 10 && delay >= period.runs * (tick / 16);
}

static void note_wait(struct tick_monitor *monitor, int cpu, int64_t time) {
    if (cpu >= 0 && cpu < CPU_SETSIZE)
        monitor->waited[cpu] += time;
}

/* Gives what the thread has done since its last check. Returns false if that is little or unknown.
 * For a thread that is older than the recording, the first two calls only take a baseline. */
static bool read_period(struct monitored_thread *state, const struct thread *thread, int64_t cpu,
                        struct tick_evidence *period, int64_t *delay) {
    if (state->stage == UNSEEN && thread->started.time)
        state->stage = ALL_READ;
    if (state->stage != UNSEEN && cpu >= 0 && cpu - state->clocks.cpu < LEAST_CPU)
        return false;
    cpu = now_cpu(thread->tid);
    if (state->stage == UNSEEN) {
        state->clocks.cpu = cpu;
        state->stage = CPU_READ;
    }
    if (cpu - state->clocks.cpu < LEAST_CPU)
        return false;
    int64_t ticks = now_ticks(thread->tid);
    struct schedule_statistics schedule = proc_task_read_schedule(thread->tid);
    if (ticks < 0)
        return false;
    /* Without the statistics, the thread is taken to run in the shortest stretches. */
    int64_t runs = schedule.runs > 0 ? schedule.runs : cpu / LEAST_CPU;
    *period = (struct tick_evidence){cpu - state->clocks.cpu, ticks - state->clocks.ticks,
                                     runs - state->clocks.runs};
    *delay = schedule.delay - state->delay;
    bool has_baseline = state->stage == ALL_READ;
    state->stage = ALL_READ;
    state->clocks = (struct tick_evidence){cpu, ticks, runs};
    state->delay = schedule.delay;
    return has_baseline;
}

/* Returns whether the thread now has perf. */
static bool set_perf(struct tick_monitor *monitor, struct thread *thread, bool is_needed) {
    if (is_needed && !thread->perf_step)
        timers_prepare_perf(monitor->timers);
    threads_lock();
    bool has_perf = timers_need_perf(monitor->timers, thread, is_needed);
    threads_unlock();
    return has_perf;
}

static void check_thread(struct tick_monitor *monitor, struct thread *thread, int64_t recent_cpu,
                         struct findings *found) {
    struct monitored_thread *state = &monitor->threads[threads_index(thread)];
    int64_t tick = monitor->capture->timing.tick, delay;
    struct tick_evidence period;
    if (!read_period(state, thread, recent_cpu, &period, &delay))
        return;
    bool has_waited = is_contended(period, delay, tick);
    if (has_waited)
        monitor->contended_until = found->time + CONTENTION_LASTS;
    if (is_agents(thread))
        return;
    found->cpu += period.cpu;
    found->contended_cpu += has_waited ? period.cpu : 0;

    tick_evidence_add(&state->evidence, period, tick);
    bool is_ample = tick_evidence_is_ample(&state->evidence, tick);
    /* Once proven, it takes evidence of the opposite to end that. */
    bool is_uneven = thread->ticks == TICKS_UNEVEN
                         ? !tick_evidence_is_even(&state->evidence, tick)
                         : tick_evidence_is_uneven(&state->evidence, tick);
    if (has_waited || is_uneven || found->time < monitor->overloaded_until ||
        tick_evidence_has_long_runs(&state->evidence, tick) ||
        (!is_ample && monitor->capture->are_young_threads_uneven))
        state->perf_until = found->time + PERF_LASTS;
    thread->ticks = is_uneven ? TICKS_UNEVEN : is_ample ? TICKS_EVEN : TICKS_UNJUDGED;
    if (set_perf(monitor, thread, found->time < state->perf_until))
        return;

    if (!is_ample)
        tick_evidence_add(&monitor->pool, period, tick);
    monitor->cpu_without_perf += period.cpu;
    found->is_missed |= tick_evidence_hints_missed(&state->evidence, tick);
    if (has_waited)
        note_wait(monitor, proc_task_read_cpu(thread->tid), delay);
}

void tick_monitor_forget(struct tick_monitor *monitor, const struct thread *thread) {
    struct monitored_thread *state = &monitor->threads[threads_index(thread)];
    /* Most threads that live only briefly are seen here alone. How often one ran is not known. */
    if (state->stage != CPU_READ && thread->started.time && thread->ended.time &&
        thread->is_selected && !state->perf_until && !is_agents(thread)) {
        int64_t cpu = max_i64(thread->ended.cpu - state->clocks.cpu, 0);
        int64_t ticks = max_i64(thread->ticks_at_end - state->clocks.ticks, 0);
        tick_evidence_add(&monitor->pool, (struct tick_evidence){cpu, ticks, cpu / LEAST_CPU + 1},
                          monitor->capture->timing.tick);
        monitor->cpu_without_perf += cpu;
        note_wait(monitor, thread->cpu_at_end, cpu);
    }
    *state = (struct monitored_thread){0};
}

/* Gives up to `most` of the CPUs that threads have waited for the longest. Returns their number. */
static unsigned choose_cpus(const struct tick_monitor *monitor, int *cpus, unsigned most) {
    unsigned count = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        int64_t waited = monitor->waited[cpu];
        if (waited < monitor->capture->timing.tick / 4)
            continue;
        unsigned at = count < most ? count++ : most;
        for (; at > 0 && monitor->waited[cpus[at - 1]] < waited; at--)
            if (at < most)
                cpus[at] = cpus[at - 1];
        if (at < most)
            cpus[at] = cpu;
    }
    return count;
}

/* What ticks did before the jitter began says nothing about what they do now. */
static void forget_evidence(struct tick_monitor *monitor) {
    monitor->pool = (struct tick_evidence){0};
    for (uint32_t i = 0; i < threads_limit(); i++)
        monitor->threads[i].evidence = (struct tick_evidence){0};
}

/* Jitter removes the evidence that called for it, so it stays on as long as the contention does. */
static void update_jitter(struct tick_monitor *monitor, const struct findings *found) {
    bool is_missed = found->is_missed ||
                     tick_evidence_hints_missed(&monitor->pool, monitor->capture->timing.tick);
    bool is_wanted = (is_missed || monitor->has_jitter) && found->time < monitor->contended_until &&
                     monitor->cpu_without_perf * JITTER_FROM_ONE_IN > monitor->wall;
    int64_t most = FEWEST_JITTER_THREADS +
                   JITTER_THREADS_PER_CPU * monitor->cpu_without_perf / max_i64(monitor->wall, 1);
    int cpus[JITTER_MOST_THREADS];
    unsigned count =
        is_wanted ? choose_cpus(monitor, cpus, (unsigned)min_i64(most, JITTER_MOST_THREADS)) : 0;
    if (count && !monitor->has_jitter)
        forget_evidence(monitor);
    monitor->has_jitter = count > 0;
    jitter_set(&monitor->jitter, cpus, count);
}

static void fade(struct tick_monitor *monitor) {
    monitor->wall /= 2;
    monitor->cpu_without_perf /= 2;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        monitor->waited[cpu] /= 2;
}

void tick_monitor_check(struct tick_monitor *monitor, const struct blocked *blocked) {
    struct findings found = {.time = now()};
    if (monitor->wall > FADE_PERIOD)
        fade(monitor);
    monitor->wall += found.time - monitor->last_check;
    monitor->last_check = found.time;
    for (uint32_t i = 0; i < threads_limit(); i++) {
        struct thread *thread = threads_at(i);
        if (thread->phase == PHASE_LIVE && thread->has_timer)
            check_thread(monitor, thread, blocked_recent_cpu(blocked, i), &found);
    }
    if (found.contended_cpu > found.cpu / 4)
        monitor->overloaded_until = found.time + CONTENTION_LASTS;
    update_jitter(monitor, &found);
    monitor->capture->are_young_threads_uneven =
        tick_evidence_is_uneven(&monitor->pool, monitor->capture->timing.tick);
}
