#include "agent/sampling/poller.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/sampling/blocked.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/sampling/timers.h"
#include "agent/symbols/modules.h"
#include "common/hash.h"

/* Nothing announces a thread that C code starts, so the watcher searches: more often for a while
 * after it has found one. */
#define USUAL_PAUSE (20 * MILLISECOND)
#define CALM_PAUSE (50 * MILLISECOND)
#define ALERT_PAUSE (2 * MILLISECOND)
#define ALERT_TIME (200 * MILLISECOND)
#define AUDIT_PAUSE SECOND
#define LATE_TOO_LONG (2 * SECOND)

/* Each task is followed by a pause at least this many times as long as the CPU time it took. */
enum { ALERT_REST = 25, USUAL_REST = 500, LOOK_REST = 10 };
enum { FEWEST_LATE_LOOKS = 4 };

static int64_t take_own_cpu(struct poller *poller) { return agent_thread_count_time(&poller->cpu); }

void poller_release_retired(struct poller *poller) {
    threads_lock();
    struct thread *first = threads_take(LIST_RETIRED);
    threads_unlock();
    while (first) {
        blocked_forget(poller->blocked, first);
        threads_lock();
        first = threads_move(first, LIST_SETTLED);
        threads_unlock();
    }
}

/* These three return when they are next due. */
static int64_t search(struct poller *poller, int64_t time) {
    threads_lock();
    timers_check_signal(poller->timers);
    timers_add_perf(poller->timers);
    threads_unlock();
    if (thread_discovery_scan(poller->discovery))
        poller->alert_until = time + ALERT_TIME;
    poller_release_retired(poller);
    /* One slow search, for a page fault say, must not leave new threads unseen for long. */
    int64_t cost = take_own_cpu(poller), used = min_i64(cost, poller->search_cost);
    poller->search_cost = cost;
    int64_t pause = time < poller->alert_until ? max_i64(ALERT_PAUSE, used * ALERT_REST)
                                               : max_i64(USUAL_PAUSE, used * USUAL_REST);
    return time + min_i64(pause, AUDIT_PAUSE);
}

static int64_t audit(struct poller *poller, int64_t time) {
    thread_discovery_record_unsampled(poller->discovery, poller->stopping, poller->blocked);
    if (poller->capture->has_throttled)
        LOG_WARNING_ONCE("some stacks take too long to walk at this interval, so their threads get "
                         "fewer samples, with weights to match; lengthen the interval, or lower "
                         "the depth option");
    return time + max_i64(AUDIT_PAUSE, take_own_cpu(poller) * USUAL_REST);
}

static int64_t look(struct poller *poller, int64_t time) {
    int64_t interval = max_i64(blocked_interval(poller->blocked),
                               blocked_is_idle(poller->blocked, time) ? CALM_PAUSE : 1);
    blocked_poll(poller->blocked);
    int64_t rest = take_own_cpu(poller) * LOOK_REST;
    if (rest <= interval) {
        poller->lateness = max_i64(poller->lateness - interval, 0);
        /* At random, so as not to fall into step with a thread that wakes at the same rate. */
        return time + interval / 2 + (int64_t)(hash_word(0, (uint64_t)time) % (uint64_t)interval);
    }
    health_add(HEALTH_looksLate, 1);
    poller->lateness += min_i64(rest, LATE_TOO_LONG / FEWEST_LATE_LOOKS);
    if (poller->lateness >= LATE_TOO_LONG)
        LOG_WARNING_ONCE("there are too many threads to look for blocked ones every %g ms, so that "
                         "is done about every %.0f ms, with weights to match; lengthen the native "
                         "and wait intervals, or use the thread option",
                         (double)interval / MILLISECOND, (double)rest / MILLISECOND);
    return time + rest;
}

static void *watch(void *argument) {
    struct poller *poller = argument;
    int allowed = 0;
    int64_t next_search = 0, next_audit = now() + AUDIT_PAUSE;
    while (!poller->stopping) {
        agent_thread_allow_signal(timers_signal(poller->timers), &allowed);
        fault_guard_install();
        modules_refresh();
        pthread_mutex_lock(&poller->at_work);
        int64_t time = now();
        take_own_cpu(poller);
        if (time >= poller->next_look)
            poller->next_look = look(poller, time);
        if (time >= next_search)
            next_search = search(poller, time);
        if (time >= next_audit)
            next_audit = audit(poller, time);
        int64_t next_look = poller->next_look,
                patience = blocked_is_idle(poller->blocked, time) ? 2 * CALM_PAUSE : USUAL_PAUSE;
        pthread_mutex_unlock(&poller->at_work);
        /* A search waits for the next look if that is near, which saves a wake-up. */
        bool can_wait = time >= poller->alert_until && next_look - next_search < patience;
        wakeup_wait(&poller->capture->poller_wakeup,
                    can_wait ? next_look : min_i64(next_look, next_search));
    }
    thread_discovery_scan(poller->discovery);
    audit(poller, 0);
    return NULL;
}

static void plan_looks(struct poller *poller) {
    poller->next_look = blocked_interval(poller->blocked) ? 0 : INT64_MAX;
    poller->lateness = 0;
}

void poller_pause(struct poller *poller) {
    pthread_mutex_lock(&poller->at_work);
    fault_guard_install();
}

void poller_reconfigure(struct poller *poller) {
    blocked_invalidate(poller->blocked);
    plan_looks(poller);
    wakeup_signal(&poller->capture->poller_wakeup);
}

void poller_resume(struct poller *poller) { pthread_mutex_unlock(&poller->at_work); }

void poller_init(struct poller *poller, struct capture *capture, struct timers *timers,
                 struct thread_discovery *discovery, struct blocked *blocked) {
    *poller = (struct poller){
        .capture = capture, .timers = timers, .discovery = discovery, .blocked = blocked};
    pthread_mutex_init(&poller->at_work, NULL);
}

bool poller_start(struct poller *poller, struct error *err) {
    plan_looks(poller);
    poller->alert_until = now() + ALERT_TIME;
    poller->is_running =
        agent_thread_start(&poller->thread, TABLE_PRIVATE, "sampler-poller", watch, poller, err);
    return poller->is_running;
}

void poller_stop(struct poller *poller) {
    if (!poller->is_running)
        return;
    poller->stopping = true;
    wakeup_signal(&poller->capture->poller_wakeup);
    pthread_join(poller->thread, NULL);
    poller->is_running = false;
}

void poller_free(struct poller *poller) { pthread_mutex_destroy(&poller->at_work); }
