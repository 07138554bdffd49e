#include "agent/probes/blame.h"

#include "agent/base/agent_thread.h"
#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/base/log.h"
#include "agent/base/prompt_wakeup.h"
#include "agent/capture/current_thread.h"
#include "agent/probes/charges.h"
#include "agent/probes/deadlocks.h"
#include "agent/probes/locks.h"
#include "agent/probes/owner_stacks.h"
#include "agent/probes/owner_timers.h"
#include "agent/probes/reentry_waits.h"
#include "agent/probes/unmounted_waiters.h"
#include <poll.h>

/* Time is cut into windows, and one round at a random moment of each stands for all of it. A window
 * is at least COST_FACTOR times as long as a round takes. While nothing changes, it grows to
 * 1/CALM_DIVISOR of the time since the last change. */
#define SHORTEST_WINDOW (10 * MILLISECOND)
#define LONGEST_CALM_WINDOW (200 * MILLISECOND)
enum { COST_FACTOR = 125, CALM_DIVISOR = 32, COST_SMOOTHING = 8 };

/* Nothing wakes the thread when another wants its lock back after notify or signal. So while it is
 * asleep it still looks for those, this often on average, and stays awake longer after one. */
#define SHORTEST_SLEEP (50 * MILLISECOND)
enum { SLEEP_COST_FACTOR = 1000 };

#define AWAKE_AFTER_WAIT (50 * MILLISECOND)
#define AWAKE_AFTER_REENTRY (250 * MILLISECOND)
#define RETRY_AFTER_PAUSE (2 * MILLISECOND)
#define LONGEST_WAIT_FOR_PAUSE (250 * MILLISECOND)
#define SEARCH_LIMIT (2 * MILLISECOND)
#define COMPLETE_SEARCH_LIMIT (100 * MILLISECOND)

enum { LOCKS_PER_ROUND = 8, MEMORY_SHARE = 64 };

static struct wakeup wakeup;
static atomic_bool is_stopping, has_new_wait;

/* ASLEEP while no window is planned; then the time of the first wait since, until the thread takes
 * that; and otherwise 0. */
enum { ASLEEP = -1 };
static _Atomic int64_t woken_at;

/* The time that no round has charged for unmounted virtual threads. A round for them is due when
 * the writer thread has just listed them, and that time is at least `unmounted_window`. */
static _Atomic int64_t unmounted_span, unmounted_window;
static atomic_bool is_unmounted_due;

static pthread_t thread;
static bool is_running; /* The writer thread's. */

/* Guards these, and the state of the modules that are called with it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct schedule {
    int64_t from, to; /* The window. Time before it is accounted for. */
    int64_t due;      /* Its round, or while asleep the next look. */
    int64_t sleep;    /* While asleep, the mean time between two looks; otherwise 0. */
    int64_t cost;     /* A moving average of a round's CPU time. */
    int64_t changed_at, waited_at, reentered_at;
    uint64_t picture, unmounted_picture; /* Hashes of what the last rounds saw. */
} schedule;

/* As from wait_graph_list. */
struct waits {
    struct buffer queues, reentering;
};

static bool list_waits(struct waits *waits) {
    return wait_graph_list(&waits->queues, &waits->reentering);
}

static void free_waits(struct waits *waits) {
    buffer_free(&waits->queues);
    buffer_free(&waits->reentering);
}

void blame_note_wait(int64_t time) {
    if (!has_new_wait)
        has_new_wait = true;
    if (woken_at == ASLEEP && atomic_compare_exchange_strong(&woken_at, &(int64_t){ASLEEP}, time))
        wakeup_signal(&wakeup);
}

void blame_note_unmounted(int64_t span, bool has_waiters) {
    if (atomic_fetch_add(&unmounted_span, span) + span < unmounted_window)
        return;
    if (!has_waiters) {
        unmounted_span = 0;
        return;
    }
    is_unmounted_due = true;
    wakeup_signal(&wakeup);
}

static void plan(int64_t from) {
    int64_t calm = min_i64((from - schedule.changed_at) / CALM_DIVISOR, LONGEST_CALM_WINDOW);
    int64_t window = max_i64(max_i64(SHORTEST_WINDOW, calm), schedule.cost * COST_FACTOR);
    schedule.from = from;
    schedule.to = from + window;
    unmounted_window = window / 2;
    schedule.due = from + (int64_t)(current_thread_random() * (double)window);
}

/* Of many locks, LOCKS_PER_ROUND are picked by their numbers of waiters, at even steps. */
static uint64_t charge_queues(struct capture *capture, const struct buffer *queues, int64_t span) {
    const struct lock_queue *all = (const void *)queues->data;
    size_t count = queues->size / sizeof *all;
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += all[i].selected;
    double step = total / LOCKS_PER_ROUND, next = current_thread_random() * step;
    uint64_t picture = hash_word(0, (uint64_t)total);
    for (size_t i = 0; i < count && total > 0; i++) {
        next -= all[i].selected;
        int steps = next < 0 ? (int)(-next / step) + 1 : 0;
        next += steps * step;
        double waiters = count <= LOCKS_PER_ROUND ? all[i].selected : steps * step;
        if (waiters > 0)
            picture += charges_add(capture, all[i], (int64_t)(waiters * (double)span));
    }
    if (total > 0)
        schedule.waited_at = max_i64(schedule.waited_at, now());
    return picture;
}

/* Charges the time up to `to`. */
static void run_round(struct capture *capture, const struct waits *waits, int64_t to) {
    owner_stacks_begin_round(ROUND_MOUNTED);
    uint64_t picture = charge_queues(capture, &waits->queues, to - schedule.from);
    reentry_waits_update(capture, &waits->reentering, schedule.from, to);
    if (waits->reentering.size)
        schedule.reentered_at = to;
    if (atomic_exchange(&has_new_wait, false))
        schedule.changed_at = schedule.waited_at = to;
    if (picture != schedule.picture)
        schedule.changed_at = to;
    schedule.picture = picture;
    plan(to);
}

static void wake_up(int64_t time) {
    schedule.changed_at = schedule.waited_at = time;
    schedule.sleep = 0;
    owner_stacks_observe(true);
    plan(max_i64(time, schedule.from));
}

/* Each moment is about as likely for the look as any other, however long the sleep has been. So
 * what the look finds can stand for the mean sleep, whenever it began. */
static void plan_look(void) {
    enum { STEPS = 16 };
    schedule.sleep = max_i64(SHORTEST_SLEEP, schedule.cost * SLEEP_COST_FACTOR);
    schedule.due = max_i64(now(), schedule.from);
    do
        schedule.due += (int64_t)(current_thread_random() * 2 * (double)schedule.sleep / STEPS);
    while (current_thread_random() * STEPS >= 1);
}

/* A wait that begins meanwhile sets has_new_wait and then reads woken_at. */
static void fall_asleep(void) {
    woken_at = ASLEEP;
    if (has_new_wait && atomic_compare_exchange_strong(&woken_at, &(int64_t){ASLEEP}, 0))
        return;
    owner_stacks_observe(false);
    unmounted_window = SHORTEST_WINDOW / 2;
    plan_look();
}

static void take_wakeup(void) {
    int64_t time = woken_at;
    if (time > 0) {
        woken_at = 0;
        wake_up(time);
    }
}

/* These waiters are known only as of the writer thread's last look at them. At any later moment,
 * some would have got their lock, or would be counted again on a carrier. */
static void charge_unmounted(struct capture *capture) {
    struct buffer queues = {0};
    int64_t span = atomic_exchange(&unmounted_span, 0), time = now();
    wait_graph_list_unmounted(&queues);
    if (queues.size && span) {
        if (schedule.sleep) {
            blame_note_wait(time);
            take_wakeup();
        }
        fault_guard_install();
        owner_stacks_begin_round(ROUND_UNMOUNTED);
        uint64_t picture = charge_queues(capture, &queues, span);
        if (picture != schedule.unmounted_picture)
            schedule.changed_at = time;
        schedule.unmounted_picture = picture;
        schedule.waited_at = time + span; /* Awake until the next. */
    }
    buffer_free(&queues);
}

/* A wait's length is to be believed, so it gets no more than the shortest sleep. */
static void look_while_asleep(struct capture *capture, const struct waits *waits, int64_t time) {
    if (!waits->reentering.size) {
        plan_look();
        return;
    }
    owner_stacks_begin_round(ROUND_MOUNTED);
    charge_queues(capture, &waits->queues, schedule.sleep);
    reentry_waits_update(capture, &waits->reentering, time - SHORTEST_SLEEP, time);
    schedule.reentered_at = time;
    blame_note_wait(time);
    take_wakeup();
}

/* Until the hooks are set, nothing would wake the thread. */
static void run_due(struct capture *capture, int64_t time) {
    struct waits waits = {0};
    fault_guard_install();
    if (!list_waits(&waits))
        schedule.due = time + RETRY_AFTER_PAUSE;
    else if (schedule.sleep)
        look_while_asleep(capture, &waits, time);
    else
        run_round(capture, &waits, max_i64(schedule.to, time));
    free_waits(&waits);
    if (schedule.sleep)
        return;
    bool has_work = charges_settle(capture, time, false);
    has_work |= owner_timers_expire(capture, time);
    if (!has_work && locks_hooked_at() && schedule.from - schedule.waited_at > AWAKE_AFTER_WAIT &&
        schedule.from - schedule.reentered_at > AWAKE_AFTER_REENTRY)
        fall_asleep();
}

static void *run(void *unused) {
    struct lateness lateness = {0};
    int allowed_signal = 0;
    while (!is_stopping) {
        pthread_mutex_lock(&lock);
        struct capture *capture = capture_enter();
        if (capture)
            agent_thread_allow_signal(capture->timing.signal, &allowed_signal);
        take_wakeup();
        if (capture && atomic_exchange(&is_unmounted_due, false))
            charge_unmounted(capture);
        int64_t time = now();
        if (capture && time >= schedule.due) {
            if (!schedule.sleep)
                prompt_wakeup_note(&lateness, time - schedule.due);
            run_due(capture, time);
            schedule.cost += (agent_thread_count_time() - schedule.cost) / COST_SMOOTHING;
        }
        int64_t due =
            capture ? min_i64(schedule.due, reentry_waits_poll(capture, now())) : INT64_MAX;
        capture_leave();
        pthread_mutex_unlock(&lock);
        wakeup_wait(&wakeup, due);
    }
    return unused;
}

static bool list_after_pause(struct waits *waits, int64_t deadline) {
    while (!list_waits(waits)) {
        if (now() >= deadline)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

bool blame_catch_up(bool is_complete) {
    if (!is_running)
        return true;
    struct waits waits = {0};
    pthread_mutex_lock(&lock);
    struct capture *capture = capture_enter();
    fault_guard_install();
    if (capture && list_after_pause(&waits, is_complete ? now() + LONGEST_WAIT_FOR_PAUSE : 0)) {
        int64_t time = now();
        if (waits.queues.size && woken_at == ASLEEP) /* The wait began before the hooks were set. */
            blame_note_wait(time);
        take_wakeup();
        if (is_complete && !schedule.sleep && time > schedule.from)
            run_round(capture, &waits, time);
        if (is_complete)
            charge_unmounted(capture);
        wait_graph_list_unmounted(&waits.queues);
        deadlocks_report(capture, &waits.queues,
                         is_complete ? COMPLETE_SEARCH_LIMIT : SEARCH_LIMIT);
    }
    if (capture) {
        charges_settle(capture, now(), is_complete);
        reentry_waits_catch_up(capture, now());
    }
    capture_leave();
    pthread_mutex_unlock(&lock);
    free_waits(&waits);
    return true;
}

static void start(const struct options *combined) {
    struct error err = {.text = "the system has no memory to spare"};
    schedule = (struct schedule){0};
    is_stopping = is_unmounted_due = false;
    unmounted_span = unmounted_window = 0;
    woken_at = now();
    is_running = owner_stacks_start((size_t)combined->memory / MEMORY_SHARE) &&
                 agent_thread_start(&thread, TABLE_PRIVATE, "sampler-blame", run, NULL, &err);
    if (is_running)
        return;
    owner_stacks_stop();
    log_warning("the owners of locks are not recorded: %s", err.text);
}

static void stop(void) {
    is_stopping = true;
    wakeup_signal(&wakeup);
    pthread_join(thread, NULL);
    is_running = false;
    woken_at = 0;
    owner_timers_delete_all();
    owner_stacks_stop();
    charges_forget();
    reentry_waits_forget();
}

void blame_set(const struct options *combined) {
    pthread_mutex_lock(&lock);
    reentry_waits_set(combined->lock, (size_t)combined->memory / MEMORY_SHARE);
    pthread_mutex_unlock(&lock);
    if (combined->lock && !is_running)
        start(combined);
    else if (!combined->lock && is_running)
        stop();
    else if (is_running) /* The `thread` option may select more waiters now. */
        blame_note_wait(now());
}

size_t blame_memory(void) {
    return owner_stacks_memory() + charges_memory() + reentry_waits_memory() +
           unmounted_waiters_memory();
}
