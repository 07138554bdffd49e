#include "agent/sampling/timers.h"

#include "agent/base/clock.h"
#include "agent/base/fault_chain.h"
#include "agent/base/health.h"
#include "agent/base/log.h"
#include "agent/base/proc_task.h"
#include "agent/capture/capture.h"
#include "agent/sampling/perf.h"
#include "common/hash.h"
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>

static bool is_ours(const struct sigaction *action) {
    return (action->sa_flags & SA_SIGINFO) && action->sa_sigaction == capture_handler;
}

static bool is_free(const struct sigaction *action) {
    return action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN || is_ours(action);
}

/* Our handler blocks other signals: a handler that ran on top of ours would hold up a walker, or
 * never return. But these three are blocked only if they have a handler. Without one, the kernel
 * discards them, unless the target thread blocks them; then it wakes another thread, whose
 * epoll_wait fails with EINTR. */
static const int ignored_by_default[] = {SIGCHLD, SIGCONT, SIGWINCH};

/* Returns whether the mask has changed. */
static bool update_handler_mask(sigset_t *mask) {
    bool has_changed = false;
    for (size_t i = 0; i < sizeof ignored_by_default / sizeof *ignored_by_default; i++) {
        int signal = ignored_by_default[i];
        struct sigaction action = {0};
        libc_sigaction(signal, NULL, &action);
        bool is_handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        has_changed |= is_handled != sigismember(mask, signal);
        (is_handled ? sigaddset : sigdelset)(mask, signal);
    }
    return has_changed;
}

/* The handler is never removed, because a signal can still be pending after its timer is gone. */
static bool take_signal(struct timers *timers, int signal) {
    struct sigaction old, action = {.sa_sigaction = capture_handler,
                                    .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    if (libc_sigaction(signal, NULL, &old) || !is_free(&old))
        return false;
    sigfillset(&action.sa_mask);
    update_handler_mask(&action.sa_mask);
    sigdelset(&action.sa_mask, SIGSEGV);
    sigdelset(&action.sa_mask, SIGBUS);
    if (libc_sigaction(signal, &action, &old) != 0)
        return false;
    if (!is_free(&old)) { /* Another library has only just taken it. */
        libc_sigaction(signal, &old, NULL);
        return false;
    }
    timers->signal = timers->timing->signal = signal;
    return true;
}

/* SIGURG comes first because a stray one, after exec or a reset of the handlers, is ignored.
 * SIGPROF and SIGVTALRM are left to the JDK's recorder and other profilers. */
static bool take_free_signal(struct timers *timers) {
    return take_signal(timers, SIGURG) || take_signal(timers, SIGSTKFLT) ||
           take_signal(timers, SIGPWR);
}

/* When the queue of a real-time signal overflows, the kernel sends SIGIO instead, which ends the
 * process. */
bool timers_can_use_perf(const struct options *options, struct error *why) {
    return options->signal < SIGRTMIN
               ? perf_check(why)
               : error_set(
                     why,
                     "perf cannot safely send a real-time signal; leave the signal option out");
}

/* On failure, changes nothing. */
static bool set_timing(struct timers *timers, const struct options *options, struct error *err) {
    struct timing *timing = timers->timing;
    int64_t period = shorter_interval(options->java, options->native);
    bool wants_perf = period && (options->timer == TIMER_PERF ||
                                 (options->timer == TIMER_AUTO && period < timing->tick));
    struct error why;
    bool has_perf = wants_perf && timers_can_use_perf(options, &why);
    if (wants_perf && !has_perf && options->timer == TIMER_PERF)
        return error_set(err, "timer=perf: %s, or use timer=posix", why.text);
    if (wants_perf && !has_perf)
        LOG_WARNING_ONCE("sampling at the kernel's tick of %g ms, with weights to match: %s",
                         (double)timing->tick / MILLISECOND, why.text);
    timers->requested_kind = options->timer;
    timers->use_perf = has_perf;
    timers->may_use_perf =
        has_perf || (options->timer == TIMER_AUTO && !wants_perf && options->signal < SIGRTMIN);
    timing->intervals[ACTIVITY_JAVA] = options->java;
    timing->intervals[ACTIVITY_NATIVE] = options->native;
    timing->period = period;
    return true;
}

/* A sandbox can lack CPU timers. EAGAIN only means that too many exist at the moment. */
static bool check_timers(struct error *err) {
    timer_t timer;
    if (timer_create(clocks_of_thread(0, CPU_EXACT), &(struct sigevent){.sigev_notify = SIGEV_NONE},
                     &timer) == 0)
        timer_delete(timer);
    else if (errno != EAGAIN)
        return error_set(err, "this system gives threads no CPU timers (%s); allow timer_create",
                         strerror(errno));
    return true;
}

bool timers_init(struct timers *timers, const struct options *options, struct timing *timing,
                 struct error *err) {
    timing->tick = clocks_find_tick();
    struct rlimit pending;
    getrlimit(RLIMIT_SIGPENDING, &pending);
    timers->pending_limit = pending.rlim_cur / 2;
    timers->timing = timing;
    timers->may_change_signal = !options->signal;
    if (!check_timers(err))
        return false;
    if (options->signal && !take_signal(timers, (int)options->signal)) {
        error_set(err,
                  "signal=%d: it already has a handler; choose another, or leave the "
                  "option out",
                  (int)options->signal);
        return error_name_option(err, "signal");
    }
    if (!options->signal && !take_free_signal(timers))
        return error_set(err, "SIGURG, SIGSTKFLT and SIGPWR all have handlers; name a free signal "
                              "with signal=NUMBER");
    return set_timing(timers, options, err);
}

const char *timers_kind(const struct timers *timers) { return timers->use_perf ? "perf" : "posix"; }

bool timers_are_short(const struct timers *timers) { return timers->are_short; }

int timers_signal(const struct timers *timers) { return timers->signal; }

static uint64_t count_pending(const struct timers *timers) {
    return (uint64_t)max_i64(proc_task_read_queued_signals(), (int64_t)timers->count);
}

/* Each timer counts against the user's limit on pending signals, half of which must stay free. The
 * user's other processes count too, so only a part of what is left is used before /proc is read
 * again. */
static bool can_spare_timer(struct timers *timers) {
    enum { PARTS = 16 };
    if (!timers->allowance) {
        uint64_t used = count_pending(timers);
        timers->allowance =
            used < timers->pending_limit ? (timers->pending_limit - used) / PARTS + 1 : 0;
    }
    return timers->allowance && timers->allowance--;
}

static void note_skipped(struct timers *timers, struct thread *thread) {
    health_add(HEALTH_threadsSkipped, !thread->was_skipped);
    thread->was_skipped = true;
    timers->are_short = true;
}

static bool create_timer(struct timers *timers, struct thread *thread) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = timers->signal,
                             .sigev_value.sival_ptr = thread,
                             ._sigev_un._tid = thread->tid};
    bool can_spare = can_spare_timer(timers);
    errno = EAGAIN;
    if (can_spare &&
        timer_create(clocks_of_thread(thread->tid, CPU_EXACT), &event, &thread->timer) == 0)
        return true;
    if (errno != EINVAL) { /* EINVAL means that the thread has ended. */
        note_skipped(timers, thread);
        LOG_WARNING_ONCE("some threads are not sampled while they are idle, as no timer can be "
                         "spared after %llu; raise "
                         "the limit on pending signals (ulimit -i)",
                         (unsigned long long)timers->count);
    }
    return false;
}

void timers_arm(struct timers *timers, struct thread *thread) {
    const struct timing *timing = timers->timing;
    if (thread->has_timer || !timing->period || !timers->signal || !create_timer(timers, thread))
        return;
    int64_t cpu = now_cpu(thread->tid);
    if (cpu < 0) { /* The thread has just ended. */
        timer_delete(thread->timer);
        return;
    }
    timers->count++;
    thread->perf_step = 0;
    thread->is_perf_refused = false;
    thread->armed_cpu = cpu;
    int64_t first = cpu_meter_start(&thread->meter, timing, cpu,
                                    hash_word((uint64_t)now(), (uint64_t)thread->tid));
    struct itimerspec expiry = {now_as_timespec(timing->period), now_as_timespec(first)};
    thread->has_timer = true;
    timer_settime(thread->timer, 0, &expiry, NULL);
}

/* perf's first signal comes only after a whole period, so it would miss a thread that uses less CPU
 * time than that. Until a thread has used several periods, its signals come more often, and the
 * meter picks among them at random. After that, the step changes with each second of CPU time. */
static int64_t choose_perf_step(const struct timing *timing, const struct thread *thread) {
    enum { YOUNG_PERIODS = 8, YOUNG_STEPS = 4 };
    int64_t used = thread->meter.accounted - thread->armed_cpu, period = timing->period;
    if (used < YOUNG_PERIODS * period && period > MILLISECOND)
        return max_i64(period / YOUNG_STEPS, MILLISECOND);
    int64_t draws = used / max_i64(SECOND, YOUNG_PERIODS * period);
    return cpu_meter_vary_step(period, hash_word((uint64_t)thread->armed_cpu, (uint64_t)draws));
}

static void add_perf(struct timers *timers, struct thread *thread) {
    const struct timing *timing = timers->timing;
    int64_t step = choose_perf_step(timing, thread);
    if (thread->perf_step) {
        if (thread->perf_step != step && perf_set_period(thread->perf_descriptor, step))
            thread->perf_step = step;
        return;
    }
    struct error why = {0};
    thread->perf_descriptor = perf_open(thread->tid, step, timers->signal, &why);
    thread->is_perf_refused = thread->perf_descriptor < 0;
    if (thread->is_perf_refused) {
        if (timers->use_perf && *why.text)
            LOG_WARNING_ONCE(
                "some threads are sampled at the kernel's tick, with weights to match: %s",
                why.text);
        return;
    }
    thread->perf_step = step;
    timers->perf_count++;
    /* Together with perf, the POSIX timer must fire on every tick. Half a tick makes sure of that.
     * It starts after perf's first signal, which takes the time that ticks have missed so far. */
    struct itimerspec expiry = {now_as_timespec(timing->tick / 2), now_as_timespec(step)};
    timer_settime(thread->timer, 0, &expiry, NULL);
}

void timers_add_perf(struct timers *timers) {
    for (uint32_t i = 0; timers->use_perf && i < threads_limit(); i++) {
        struct thread *thread = threads_at(i);
        if (thread->has_timer && !thread->is_perf_refused &&
            cpu_meter_is_ready_for_perf(&thread->meter))
            add_perf(timers, thread);
    }
}

/* The new timer first expires at random, which makes up on average for the time since the old one's
 * last signal. */
static void rearm(struct timers *timers, struct thread *thread) {
    timers->allowance += thread->has_timer;
    timers_disarm(timers, thread);
    if (thread->phase == PHASE_LIVE && thread->is_selected)
        timers_arm(timers, thread);
}

void timers_prepare_perf(struct timers *timers) {
    struct error unused;
    threads_lock();
    bool is_first = timers->may_use_perf && !timers->perf_count;
    threads_unlock();
    if (timers->has_checked_perf ? is_first && timers->has_perf : timers->may_use_perf) {
        timers->has_checked_perf = true;
        timers->has_perf = perf_check(&unused);
    }
}

void timers_close_perf(struct timers *timers) {
    threads_lock();
    struct buffer unclosed = timers->unclosed;
    timers->unclosed = (struct buffer){0};
    threads_unlock();
    for (size_t i = 0; i < unclosed.size / sizeof(int); i++)
        perf_close(((const int *)unclosed.data)[i]);
    buffer_free(&unclosed);
}

static void release_perf(struct timers *timers, int descriptor) {
    timers->perf_count--;
    timers->unclosed.failed = false;
    buffer_append(&timers->unclosed, &descriptor, sizeof descriptor);
    if (timers->unclosed.failed)
        perf_close(descriptor);
}

bool timers_need_perf(struct timers *timers, struct thread *thread, bool is_needed) {
    if (!thread->has_timer)
        return false;
    if (is_needed && timers->may_use_perf && timers->has_perf && !thread->is_perf_refused) {
        add_perf(timers, thread);
    } else if (!is_needed && thread->perf_step && !timers->use_perf) {
        rearm(timers, thread);
    }
    return thread->has_timer && thread->perf_step;
}

void timers_disarm(struct timers *timers, struct thread *thread) {
    if (atomic_exchange(&thread->has_timer, false)) {
        timer_delete(thread->timer);
        if (thread->perf_step)
            release_perf(timers, thread->perf_descriptor);
        timers->count--;
        /* A handler that is still running must finish before timers_arm resets the meter. This
         * pairs with capture_handler, which sets is_in_handler and then reads has_timer. */
        while (thread->is_in_handler)
            sched_yield();
    }
}

bool timers_lack_reserve(const struct timers *timers) {
    enum { RESERVE_ONE_IN = 16 };
    return timers->are_short &&
           count_pending(timers) + timers->pending_limit / RESERVE_ONE_IN > timers->pending_limit;
}

void timers_take(struct timers *timers, struct thread *thread) {
    timers_disarm(timers, thread);
    note_skipped(timers, thread);
    timers->allowance++;
}

/* Goes thread by thread, so that none is long without a timer. */
static void rearm_all(struct timers *timers) {
    for (uint32_t i = 0; i < threads_limit(); i++)
        rearm(timers, threads_at(i));
}

void timers_check_signal(struct timers *timers) {
    struct sigaction action;
    int taken = timers->signal;
    if (!taken || libc_sigaction(taken, NULL, &action))
        return;
    if (is_ours(&action)) {
        if (update_handler_mask(&action.sa_mask))
            take_signal(timers, taken); /* Installs the handler again, with the new mask. */
        return;
    }

    if (!timers->may_change_signal || !take_free_signal(timers)) {
        timers->signal = timers->timing->signal = 0;
        LOG_WARNING_ONCE(
            "another library has taken over signal %d, so running threads are no longer "
            "sampled; name a free one with signal=NUMBER",
            taken);
    }
    rearm_all(timers);
}

bool timers_change(struct timers *timers, const struct options *options, struct error *err) {
    const struct timing *timing = timers->timing;
    bool has_new_intervals = options->java != timing->intervals[ACTIVITY_JAVA] ||
                             options->native != timing->intervals[ACTIVITY_NATIVE];
    if (!has_new_intervals && options->timer == timers->requested_kind)
        return true;
    bool used_perf = timers->use_perf, could_use_perf = timers->may_use_perf;
    if (!set_timing(timers, options, err))
        return false;
    if (has_new_intervals || timers->use_perf != used_perf ||
        timers->may_use_perf != could_use_perf)
        rearm_all(timers);
    return true;
}
