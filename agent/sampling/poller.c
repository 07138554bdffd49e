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

static struct {
    struct capture *capture; /* NULL unless the thread runs. */
    pthread_t thread;
    atomic_bool stopping;
    int64_t cpu; /* Its own, as far as Health has it. */
    int64_t alert_until, next_look, search_cost;
    int64_t lateness; /* The time between late looks, less that between the others. */
} watcher;

static pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;

static int64_t take_own_cpu(void) { return agent_thread_count_time(&watcher.cpu); }

void poller_release_retired(void) {
    threads_lock();
    struct thread *first = threads_take(LIST_RETIRED);
    threads_unlock();
    while (first) {
        blocked_forget(first);
        threads_lock();
        first = threads_move(first, LIST_SETTLED);
        threads_unlock();
    }
}

/* These three return when they are next due. */
static int64_t search(int64_t time) {
    threads_lock();
    timers_check_signal();
    timers_add_perf();
    threads_unlock();
    if (thread_discovery_scan())
        watcher.alert_until = time + ALERT_TIME;
    poller_release_retired();
    /* One slow search, for a page fault say, must not leave new threads unseen for long. */
    int64_t cost = take_own_cpu(), used = min_i64(cost, watcher.search_cost);
    watcher.search_cost = cost;
    int64_t pause = time < watcher.alert_until ? max_i64(ALERT_PAUSE, used * ALERT_REST)
                                               : max_i64(USUAL_PAUSE, used * USUAL_REST);
    return time + min_i64(pause, AUDIT_PAUSE);
}

static int64_t audit(int64_t time) {
    thread_discovery_record_unsampled(watcher.stopping, blocked_recent_cpu);
    if (watcher.capture->has_throttled)
        LOG_WARNING_ONCE("some stacks take too long to walk at this interval, so their threads get "
                         "fewer samples, with weights to match; lengthen the interval, or lower "
                         "the depth option");
    return time + max_i64(AUDIT_PAUSE, take_own_cpu() * USUAL_REST);
}

static int64_t look(int64_t time) {
    int64_t interval = max_i64(blocked_interval(), blocked_is_idle(time) ? CALM_PAUSE : 1);
    blocked_poll();
    int64_t rest = take_own_cpu() * LOOK_REST;
    if (rest <= interval) {
        watcher.lateness = max_i64(watcher.lateness - interval, 0);
        /* At random, so as not to fall into step with a thread that wakes at the same rate. */
        return time + interval / 2 + (int64_t)(hash_word(0, (uint64_t)time) % (uint64_t)interval);
    }
    health_add(HEALTH_looksLate, 1);
    watcher.lateness += min_i64(rest, LATE_TOO_LONG / FEWEST_LATE_LOOKS);
    if (watcher.lateness >= LATE_TOO_LONG)
        LOG_WARNING_ONCE("there are too many threads to look for blocked ones every %g ms, so that "
                         "is done about every %.0f ms, with weights to match; lengthen the native "
                         "and wait intervals, or use the thread option",
                         (double)interval / MILLISECOND, (double)rest / MILLISECOND);
    return time + rest;
}

static void *watch(void *unused) {
    (void)unused;
    int allowed = 0;
    int64_t next_search = 0, next_audit = now() + AUDIT_PAUSE;
    while (!watcher.stopping) {
        agent_thread_allow_signal(timers_signal(), &allowed);
        fault_guard_install();
        modules_refresh();
        pthread_mutex_lock(&at_work);
        int64_t time = now();
        take_own_cpu();
        if (time >= watcher.next_look)
            watcher.next_look = look(time);
        if (time >= next_search)
            next_search = search(time);
        if (time >= next_audit)
            next_audit = audit(time);
        int64_t next_look = watcher.next_look,
                patience = blocked_is_idle(time) ? 2 * CALM_PAUSE : USUAL_PAUSE;
        pthread_mutex_unlock(&at_work);
        /* A search waits for the next look if that is near, which saves a wake-up. */
        bool can_wait = time >= watcher.alert_until && next_look - next_search < patience;
        wakeup_wait(&watcher.capture->poller_wakeup,
                    can_wait ? next_look : min_i64(next_look, next_search));
    }
    thread_discovery_scan();
    audit(0);
    return NULL;
}

static void plan_looks(void) {
    watcher.next_look = blocked_interval() ? 0 : INT64_MAX;
    watcher.lateness = 0;
}

void poller_pause(void) {
    pthread_mutex_lock(&at_work);
    fault_guard_install();
}

void poller_reconfigure(void) {
    blocked_invalidate();
    plan_looks();
    wakeup_signal(&watcher.capture->poller_wakeup);
}

void poller_resume(void) { pthread_mutex_unlock(&at_work); }

bool poller_start(struct capture *capture, struct error *err) {
    watcher.capture = capture;
    watcher.stopping = false;
    watcher.cpu = watcher.search_cost = 0;
    plan_looks();
    watcher.alert_until = now() + ALERT_TIME;
    if (!agent_thread_start(&watcher.thread, TABLE_PRIVATE, "sampler-poller", watch, NULL, err))
        watcher.capture = NULL;
    return watcher.capture != NULL;
}

void poller_stop(void) {
    if (!watcher.capture)
        return;
    watcher.stopping = true;
    wakeup_signal(&watcher.capture->poller_wakeup);
    pthread_join(watcher.thread, NULL);
    watcher.capture = NULL;
}
