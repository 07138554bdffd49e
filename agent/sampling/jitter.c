#include "agent/sampling/jitter.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/seccomp.h"
#include "common/hash.h"
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* At four wake-ups a tick, most time slices end at one of them. */
enum { WAKEUPS_PER_TICK = 4, WAKEUPS_PER_COUNT = 64 };
#define SHORTEST_MEAN_SLEEP (MILLISECOND / 2)

static void *run(void *argument) {
    struct jitter_thread *self = argument;
    int64_t mean = max_i64(self->timers->timing->tick / WAKEUPS_PER_TICK, SHORTEST_MEAN_SLEEP);
    int allowed_signal = 0;
    for (uint64_t wakeups = 0; self->state != JITTER_ENDING; wakeups++) {
        agent_thread_allow_signal(timers_signal(self->timers), &allowed_signal);
        int64_t time = now(),
                sleep = (int64_t)(hash_word(wakeups, (uint64_t)time) % (uint64_t)(2 * mean));
        wakeup_wait(&self->wakeup, self->state == JITTER_ACTIVE ? time + sleep : INT64_MAX);
        if (wakeups % WAKEUPS_PER_COUNT == 0 || self->state != JITTER_ACTIVE)
            agent_thread_count_time();
    }
    return NULL;
}

static void try_affinity(void) { syscall(SYS_sched_setaffinity, 0, 0, NULL); }

/* Hardened services often forbid sched_setaffinity, with systemd's ~@resources. */
static void pin(struct jitter_thread *thread, int cpu) {
    static struct seccomp_trial trial = {.make = try_affinity};
    struct error unused;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (seccomp_allows(&trial, &unused))
        pthread_setaffinity_np(thread->thread, sizeof set, &set);
    thread->cpu = cpu;
}

static bool start_thread(struct jitter *jitter) {
    struct jitter_thread *thread = &jitter->threads[jitter->count];
    struct error unused; /* Without the thread, the samples that suffer are marked. */
    thread->timers = jitter->timers;
    thread->cpu = -1;
    return agent_thread_start(&thread->thread, TABLE_PRIVATE, "sampler-jitter", run, thread,
                              &unused);
}

static bool has_cpu(const int *cpus, unsigned count, int cpu) {
    for (unsigned i = 0; i < count; i++)
        if (cpus[i] == cpu)
            return true;
    return false;
}

void jitter_set(struct jitter *jitter, const int *cpus, unsigned count) {
    while (jitter->count < count && start_thread(jitter))
        jitter->count++;
    int taken[JITTER_MOST_THREADS];
    for (unsigned i = 0; i < jitter->count; i++)
        taken[i] = jitter->threads[i].cpu;
    /* A thread stays on its CPU if that is still wanted. The rest take the other CPUs in turn. */
    for (unsigned i = 0, next = 0; i < jitter->count; i++) {
        struct jitter_thread *thread = &jitter->threads[i];
        while (next < count && has_cpu(taken, jitter->count, cpus[next]))
            next++;
        if (next < count && !has_cpu(cpus, count, thread->cpu))
            pin(thread, cpus[next++]);
        int state = has_cpu(cpus, count, thread->cpu) ? JITTER_ACTIVE : JITTER_IDLE;
        if ((int)atomic_exchange(&thread->state, state) != state)
            wakeup_signal(&thread->wakeup);
    }
}

void jitter_stop(struct jitter *jitter) {
    for (unsigned i = 0; i < jitter->count; i++) {
        jitter->threads[i].state = JITTER_ENDING;
        wakeup_signal(&jitter->threads[i].wakeup);
    }
    while (jitter->count)
        pthread_join(jitter->threads[--jitter->count].thread, NULL);
}
