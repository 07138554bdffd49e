#include "agent/sampling/poller.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/base/proc_task.h"
#include "agent/sampling/blocked.h"
#include "agent/sampling/thread_discovery.h"
#include "agent/sampling/tick_monitor.h"
#include "agent/sampling/timers.h"
#include "agent/symbols/modules.h"
#include "common/hash.h"

/* Nothing announces a thread that C code starts, so the poller scans /proc for new threads. Having
 * found one, it scans faster for a while, since threads tend to start in groups. */
#define SCAN_PERIOD (20 * MILLISECOND)
#define FAST_SCAN_PERIOD (2 * MILLISECOND)
#define FAST_SCAN_DURATION (200 * MILLISECOND)
#define LONGEST_SCAN_PERIOD SECOND

#define IDLE_POLL_INTERVAL (50 * MILLISECOND)
#define UNSAMPLED_CHECK_PERIOD SECOND

/* Ticks are checked often at first, so that even a short recording is right from near its start. */
#define SHORTEST_TICK_CHECK_PERIOD (20 * MILLISECOND)
#define TICK_CHECK_PERIOD (100 * MILLISECOND)
#define LONGEST_TICK_CHECK_PERIOD (2 * SECOND)

/* The user is warned once polls have been late for this long, and FEWEST_LATE_POLLS times. */
#define LATENESS_TO_WARN (2 * SECOND)
enum { FEWEST_LATE_POLLS = 4 };

/* To bound the overhead, each task is followed by a pause at least this many times as long as the
 * CPU time that it took. */
enum { POLL_PAUSE_FACTOR = 10, FAST_SCAN_PAUSE_FACTOR = 25, USUAL_PAUSE_FACTOR = 500 };

void poller_release_retired(struct poller *poller) {
    threads_lock();
    struct thread *first = threads_take(LIST_RETIRED);
    threads_unlock();
    while (first) {
        blocked_forget(poller->blocked, first);
        tick_monitor_forget(poller->ticks, first);
        threads_lock();
        first = threads_move(first, LIST_ACCOUNTED);
        threads_unlock();
    }
}

/* Each of the next four tasks returns when it is next due. */
static int64_t scan_threads(struct poller *poller, int64_t time) {
    threads_lock();
    timers_check_signal(poller->timers);
    threads_unlock();
    timers_close_perf(poller->timers);
    threads_lock();
    timers_add_perf(poller->timers);
    threads_unlock();
    admission_rebalance(&poller->discovery->admission);
    if (thread_discovery_scan(poller->discovery))
        poller->fast_scan_until = time + FAST_SCAN_DURATION;
    poller_release_retired(poller);
    /* The pause goes by the cheaper of the last two scans: one slow scan, after a page fault say,
     * must not leave new threads unseen for long. */
    int64_t last_cost = agent_thread_count_time(), cost = min_i64(last_cost, poller->scan_cost);
    poller->scan_cost = last_cost;
    int64_t pause = time < poller->fast_scan_until
                        ? max_i64(FAST_SCAN_PERIOD, cost * FAST_SCAN_PAUSE_FACTOR)
                        : max_i64(SCAN_PERIOD, cost * USUAL_PAUSE_FACTOR);
    return time + min_i64(pause, LONGEST_SCAN_PERIOD);
}

static int64_t check_ticks(struct poller *poller, int64_t time, int64_t start) {
    tick_monitor_check(poller->ticks, poller->blocked);
    int64_t last_cost = agent_thread_count_time(),
            cost = min_i64(last_cost, poller->tick_check_cost);
    poller->tick_check_cost = last_cost;
    int64_t pause =
        min_i64(max_i64(TICK_CHECK_PERIOD, cost * USUAL_PAUSE_FACTOR), LONGEST_TICK_CHECK_PERIOD);
    return time + min_i64(pause, max_i64(SHORTEST_TICK_CHECK_PERIOD, (time - start) / 4));
}

static int64_t check_unsampled_time(struct poller *poller, int64_t time) {
    thread_discovery_record_unsampled(poller->discovery, poller->is_stopping, poller->blocked);
    if (poller->capture->has_throttled)
        LOG_WARNING_ONCE("some stacks take too long to walk at this interval, so their threads get "
                         "fewer samples, with weights to match; lengthen the interval, or lower "
                         "the depth option");
    return time + max_i64(UNSAMPLED_CHECK_PERIOD, agent_thread_count_time() * USUAL_PAUSE_FACTOR);
}

static int64_t poll_blocked_threads(struct poller *poller, int64_t time) {
    int64_t interval = max_i64(blocked_interval(poller->blocked),
                               blocked_is_idle(poller->blocked, time) ? IDLE_POLL_INTERVAL : 1);
    blocked_poll(poller->blocked);
    int64_t pause = agent_thread_count_time() * POLL_PAUSE_FACTOR;
    if (pause <= interval) {
        poller->lateness = max_i64(poller->lateness - interval, 0);
        /* At random, so as not to fall into step with a thread that wakes at the same rate. */
        return time + interval / 2 + (int64_t)(hash_word(0, (uint64_t)time) % (uint64_t)interval);
    }
    health_add(HEALTH_looksLate, 1);
    poller->lateness += min_i64(pause, LATENESS_TO_WARN / FEWEST_LATE_POLLS);
    if (poller->lateness >= LATENESS_TO_WARN)
        LOG_WARNING_ONCE(
            "there are too many threads to sample the blocked ones every %g ms, so "
            "they are sampled about every %.0f ms, with weights to match; lengthen the "
            "native and wait intervals, or use the thread option",
            (double)interval / MILLISECOND, (double)pause / MILLISECOND);
    return time + pause;
}

static void *run(void *argument) {
    struct poller *poller = argument;
    int allowed_signal = 0;
    int64_t start = now(), next_scan = 0, next_tick_check = 0,
            next_check = start + UNSAMPLED_CHECK_PERIOD;
    struct proc_task_files files;
    proc_task_keep_files(&files);
    while (!poller->is_stopping) {
        agent_thread_allow_signal(timers_signal(poller->timers), &allowed_signal);
        fault_guard_install();
        modules_refresh();
        pthread_mutex_lock(&poller->lock);
        int64_t time = now();
        agent_thread_count_time(); /* So that the first task is not charged for the above. */
        if (time >= poller->next_poll)
            poller->next_poll = poll_blocked_threads(poller, time);
        if (time >= next_scan)
            next_scan = scan_threads(poller, time);
        if (time >= next_tick_check)
            next_tick_check = check_ticks(poller, time, start);
        if (time >= next_check)
            next_check = check_unsampled_time(poller, time);
        /* A scan waits for the next poll if that comes soon after, which saves a wake-up. */
        int64_t longest_delay =
            blocked_is_idle(poller->blocked, time) ? 2 * IDLE_POLL_INTERVAL : SCAN_PERIOD;
        bool scan_can_wait =
            time >= poller->fast_scan_until && poller->next_poll - next_scan < longest_delay;
        int64_t wake_at = scan_can_wait ? poller->next_poll : min_i64(poller->next_poll, next_scan);
        pthread_mutex_unlock(&poller->lock);
        wakeup_wait(&poller->capture->poller_wakeup, wake_at);
    }
    /* The owner is waiting in poller_stop, so the lock is not needed. */
    thread_discovery_scan(poller->discovery);
    check_unsampled_time(poller, 0);
    proc_task_keep_files(NULL);
    return NULL;
}

static void restart_polls(struct poller *poller) {
    poller->next_poll = blocked_interval(poller->blocked) ? 0 : INT64_MAX;
    poller->lateness = 0;
}

void poller_pause(struct poller *poller) {
    pthread_mutex_lock(&poller->lock);
    fault_guard_install(); /* The owner is about to read the JVM's memory. */
}

void poller_resume(struct poller *poller) { pthread_mutex_unlock(&poller->lock); }

void poller_reconfigure(struct poller *poller) {
    blocked_invalidate(poller->blocked);
    restart_polls(poller);
    wakeup_signal(&poller->capture->poller_wakeup);
}

void poller_init(struct poller *poller, struct capture *capture, struct timers *timers,
                 struct thread_discovery *discovery, struct blocked *blocked,
                 struct tick_monitor *ticks) {
    *poller = (struct poller){.capture = capture,
                              .timers = timers,
                              .discovery = discovery,
                              .blocked = blocked,
                              .ticks = ticks};
    pthread_mutex_init(&poller->lock, NULL);
}

void poller_free(struct poller *poller) { pthread_mutex_destroy(&poller->lock); }

bool poller_start(struct poller *poller, struct error *err) {
    restart_polls(poller);
    poller->fast_scan_until = now() + FAST_SCAN_DURATION;
    poller->is_running =
        agent_thread_start(&poller->thread, TABLE_PRIVATE, "sampler-poller", run, poller, err);
    return poller->is_running;
}

void poller_stop(struct poller *poller) {
    if (!poller->is_running)
        return;
    poller->is_stopping = true;
    wakeup_signal(&poller->capture->poller_wakeup);
    pthread_join(poller->thread, NULL);
    poller->is_running = false;
}
