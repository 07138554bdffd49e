#include "agent/probes/owner_timers.h"

#include "agent/base/clock.h"
#include <sys/resource.h>

#define LONGEST_INTERVAL (20 * MILLISECOND)
#define KEPT_FOR (5 * SECOND)

enum { MOST_TIMERS = 64 };

static struct owner_timer {
    timer_t timer;
    pid_t tid; /* 0 if unused. */
    int signal;
    int64_t wanted_at;
} timers[MOST_TIMERS];

bool owner_timers_is_sampled(const struct capture *capture, const struct thread *thread) {
    int64_t java = capture->timing.intervals[ACTIVITY_JAVA];
    int64_t native = capture->timing.intervals[ACTIVITY_NATIVE];
    return thread->has_timer && java && native && max_i64(java, native) <= LONGEST_INTERVAL;
}

static void delete (struct owner_timer *timer) {
    if (timer->tid)
        timer_delete(timer->timer);
    *timer = (struct owner_timer){0};
}

/* As for the recording's timers, half of the limit on pending signals must stay free. */
static bool can_spare_timer(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_SIGPENDING, &limit) == 0 &&
           (uint64_t)proc_task_read_queued_signals() < limit.rlim_cur / 2;
}

bool owner_timers_cover(struct capture *capture, const struct thread *thread, int64_t time) {
    if (owner_timers_is_sampled(capture, thread))
        return true;
    pid_t tid = thread->tid;
    struct owner_timer *oldest = timers;
    for (struct owner_timer *timer = timers; timer < timers + MOST_TIMERS; timer++) {
        if (timer->tid == tid) {
            timer->wanted_at = time;
            return true;
        }
        oldest = timer->wanted_at < oldest->wanted_at ? timer : oldest;
    }
    delete (oldest);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = capture->timing.signal,
                             .sigev_value.sival_ptr = capture,
                             ._sigev_un._tid = tid};
    timer_t timer;
    if (!event.sigev_signo || !can_spare_timer() ||
        timer_create(clocks_of_thread(tid, CPU_EXACT), &event, &timer) != 0)
        return false;
    *oldest = (struct owner_timer){timer, tid, event.sigev_signo, time};
    /* A first expiry that passed during this call would be sent at once, and not on a tick. */
    struct timespec period = now_as_timespec(OWNER_TIMER_PERIOD);
    timer_settime(timer, 0, &(struct itimerspec){period, now_as_timespec(MILLISECOND)}, NULL);
    return false;
}

bool owner_timers_expire(const struct capture *capture, int64_t time) {
    bool has_any = false;
    for (struct owner_timer *timer = timers; timer < timers + MOST_TIMERS; timer++) {
        if (timer->tid &&
            (time - timer->wanted_at > KEPT_FOR || timer->signal != capture->timing.signal))
            delete (timer);
        has_any |= timer->tid != 0;
    }
    return has_any;
}

void owner_timers_delete_all(void) {
    for (struct owner_timer *timer = timers; timer < timers + MOST_TIMERS; timer++)
        delete (timer);
}
