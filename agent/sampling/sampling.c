#include "agent/sampling/sampling.h"

#include "agent/sampling/blocked.h"
#include "agent/sampling/poller.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/sampling/tick_monitor.h"
#include "agent/sampling/timers.h"
#include <stdlib.h>
#include <string.h>

struct sampling {
    /* Changed only with the poller paused and the threads' lock held, so either protects a read. */
    struct options options;
    struct timers timers;
    struct thread_discovery discovery;
    struct blocked blocked;
    struct tick_monitor ticks;
    struct poller poller;
};

size_t sampling_bytes_per_thread(void) {
    return blocked_bytes_per_thread() + tick_monitor_bytes_per_thread();
}

bool sampling_can_use_perf(const struct options *options, struct error *why) {
    return timers_can_use_perf(options, why);
}

struct sampling *sampling_create(const struct options *options, struct capture *capture,
                                 struct walker *walker, size_t stack_budget, struct error *err) {
    struct sampling *sampling = calloc(1, sizeof *sampling);
    if (!sampling || !tick_monitor_init(&sampling->ticks, &sampling->timers, capture) ||
        !blocked_init(&sampling->blocked, &sampling->options, capture, walker, stack_budget)) {
        if (sampling)
            tick_monitor_free(&sampling->ticks);
        free(sampling);
        error_set(err, "memory=%lldmb: the system will not give that much; lower it",
                  (long long)options->memory >> 20);
        return NULL;
    }
    sampling->options = *options;
    poller_init(&sampling->poller, capture, &sampling->timers, &sampling->discovery,
                &sampling->blocked, &sampling->ticks);
    thread_discovery_init(&sampling->discovery, &sampling->options, capture, &sampling->timers);
    if (!timers_init(&sampling->timers, options, &capture->timing, err)) {
        sampling_destroy(sampling);
        return NULL;
    }
    return sampling;
}

void sampling_accept_threads(struct sampling *sampling) {
    thread_discovery_start(&sampling->discovery);
}

void sampling_add_unannounced(struct sampling *sampling) {
    thread_discovery_add_unannounced(&sampling->discovery);
}

bool sampling_start(struct sampling *sampling, struct error *err) {
    thread_discovery_add_other_threads(&sampling->discovery);
    return poller_start(&sampling->poller, err);
}

/* With the poller paused. */
static void queue_blocked_time(struct sampling *sampling, bool is_complete, sampling_drain *drain,
                               void *context) {
    for (uint32_t next = 0; !blocked_flush(&sampling->blocked, &next, is_complete);)
        drain(context);
}

void sampling_flush(struct sampling *sampling, bool is_complete, sampling_drain *drain,
                    void *context) {
    poller_pause(&sampling->poller);
    queue_blocked_time(sampling, is_complete, drain, context);
    poller_resume(&sampling->poller);
    drain(context);
}

/* With the poller paused. */
static bool apply_options(struct sampling *sampling, const struct options *wanted,
                          struct error *err) {
    struct options next = sampling->options;
    next.java = wanted->java;
    next.native = wanted->native;
    next.wait = wanted->wait;
    next.targets = wanted->targets;
    next.timer = wanted->timer;
    memcpy(next.thread, wanted->thread, sizeof next.thread);
    bool has_new_filter = strcmp(next.thread, sampling->options.thread) != 0;
    threads_lock();
    bool is_applied = timers_change(&sampling->timers, &next, err);
    if (is_applied)
        sampling->options = next;
    threads_unlock();
    if (is_applied && has_new_filter)
        thread_discovery_apply_filter(NULL);
    if (is_applied)
        poller_reconfigure(&sampling->poller);
    return is_applied;
}

bool sampling_change(struct sampling *sampling, const struct options *options,
                     sampling_drain *drain, void *context, struct error *err) {
    const struct options *old = &sampling->options;
    if (options->java == old->java && options->native == old->native &&
        options->wait == old->wait && options->timer == old->timer &&
        options->targets == old->targets && strcmp(options->thread, old->thread) == 0) {
        sampling_flush(sampling, true, drain, context);
        return true;
    }
    poller_pause(&sampling->poller);
    queue_blocked_time(sampling, true, drain, context);
    drain(context);
    bool is_applied = apply_options(sampling, options, err);
    poller_resume(&sampling->poller);
    return is_applied;
}

void sampling_set_walker(struct sampling *sampling, struct walker *walker) {
    poller_pause(&sampling->poller);
    sampling->blocked.walker = walker;
    poller_reconfigure(&sampling->poller);
    poller_resume(&sampling->poller);
}

void sampling_invalidate_stacks(struct sampling *sampling) {
    sampling_set_walker(sampling, sampling->blocked.walker);
}

void sampling_stop(struct sampling *sampling, sampling_drain *drain, void *context) {
    poller_stop(&sampling->poller);
    capture_switch(NULL);
    while (!blocked_finish(&sampling->blocked))
        drain(context);
    thread_discovery_stop(&sampling->discovery);
    poller_release_retired(&sampling->poller);
    /* The writer releases one batch of retired threads in a drain, and may hold an earlier batch.
     */
    drain(context);
    drain(context);
}

void sampling_destroy(struct sampling *sampling) {
    if (!sampling)
        return;
    thread_discovery_close();
    timers_close_perf(&sampling->timers);
    poller_free(&sampling->poller);
    tick_monitor_free(&sampling->ticks);
    blocked_free(&sampling->blocked);
    free(sampling);
}

const char *sampling_timer_kind(const struct sampling *sampling) {
    return timers_kind(&sampling->timers);
}

int sampling_signal(const struct sampling *sampling) { return timers_signal(&sampling->timers); }
