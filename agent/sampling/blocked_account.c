/* How long a thread was blocked is computed, not sampled: the wall clock, less the thread's CPU
 * clock, less the time for which it was preempted. Polls only decide which stack gets that time:
 * the one in which the thread is next found blocked. So totals stay right however late or uneven
 * the polls are. The wait for a CPU after a wake-up is a part of that time, and so stays with the
 * stack that blocked; it is told apart only when it is queued. */
#include "agent/sampling/blocked_account.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/base/proc_task.h"
#include "agent/sampling/blocked_location.h"

#define SHORTEST_INTERVAL MILLISECOND
#define LONGEST_RUN_DELAY_PERIOD (100 * MILLISECOND)
#define LONGEST_FULL_POLL_INTERVAL (50 * MILLISECOND)

enum {
    /* A thread can run and end up with the same signature, so only its CPU clock proves that it has
     * stayed blocked. Reading that clock is a system call, so blocked threads take turns: about
     * CLOCK_READS_PER_POLL of them in one poll, and each once in POLLS_PER_CLOCK_READ polls at
     * most. But a thread's turn comes no later than after 1/AGE_DIVISOR of the time that it has
     * been blocked, which bounds the share of that time that can go to the wrong stack. */
    CLOCK_READS_PER_POLL = 16,
    POLLS_PER_CLOCK_READ = 16,
    AGE_DIVISOR = 4,
    /* If this many polls find that a thread has run, and none of them finds it blocked, its
       unattributed time is taken to be steal time (a hypervisor had the CPU), and counts as waiting
       for a CPU. */
    POLLS_BEFORE_STEAL = 100,
    /* A wait for a CPU is queued when it ends, or in pieces of this many `wait` intervals. */
    INTERVALS_PER_ONGOING_WAIT = 100,
    /* Unattributed time of up to this many intervals is kept for the periods that polls find later.
     */
    RESERVE_INTERVALS = 3,
};

int64_t blocked_interval(const struct blocked *blocked) {
    int64_t interval = shorter_interval(blocked->options->native, blocked->options->wait);
    return interval ? max_i64(interval, SHORTEST_INTERVAL) : 0;
}

int64_t blocked_full_poll_interval(const struct blocked *blocked) {
    return max_i64(min_i64(blocked->options->wait, LONGEST_FULL_POLL_INTERVAL),
                   blocked_interval(blocked));
}

/* The last poll that looked at the thread. */
static int64_t previous_poll_of(const struct blocked *blocked, uint32_t index) {
    return blocked->entries[index].is_sparse ? blocked->previous_full_poll : blocked->previous_poll;
}

static void queue_period(struct blocked *blocked, uint32_t index, bool is_complete) {
    struct blocked_period_job job = {blocked->capture, blocked->options, blocked_interval(blocked),
                                     index};
    blocked_period_queue(&blocked->accounts[index].period, &job, is_complete);
}

static struct preemption_job preemption_job(struct blocked *blocked, uint32_t index) {
    return (struct preemption_job){blocked->capture, &blocked->stacks, index,
                                   blocked->accounts[index].time, blocked->options->wait};
}

/* Queues the time for which the thread was preempted, if that is at least `least`. */
static void queue_preemption(struct blocked *blocked, uint32_t index, int64_t least) {
    struct preemption_job job = preemption_job(blocked, index);
    if (blocked->options->wait)
        preemption_queue(&blocked->accounts[index].preemption, &job, least);
    else
        preemption_forget(&blocked->accounts[index].preemption, &blocked->stacks);
}

/* Moves up to `most` of the unattributed time to the period, which now ends at `end`. If that time
 * is negative, the period gives back what it can: a thread that has woken looks blocked until it
 * gets a CPU, and only then does its run delay tell. */
static void attribute_to_period(struct account *account, int64_t most, int64_t end) {
    int64_t amount = max_i64(-account->period.weight, min_i64(account->unattributed, most));
    account->unattributed -= amount;
    account->period.weight += amount;
    account->period.end = end;
}

static void attribute_to_preemption(struct account *account, int64_t amount) {
    account->unattributed -= amount;
    account->preemption.unqueued += amount;
}

static enum switch_kind ongoing_switch(const struct blocked_location *found) {
    return found->kind == FOUND_BLOCKED     ? SWITCH_VOLUNTARY
           : found->kind == FOUND_PREEMPTED ? SWITCH_INVOLUNTARY
                                            : SWITCH_UNKNOWN;
}

/* The run delay grows only when the thread gets a CPU, and reading it from /proc is slow. So it is
 * read only if the thread has run, and unless `is_urgent` at most twice in a `wait` interval. */
static void read_run_delay(const struct blocked *blocked, struct account *account, pid_t tid,
                           enum switch_kind ongoing, bool is_urgent) {
    int64_t pause = shorter_interval(blocked->options->wait / 2, LONGEST_RUN_DELAY_PERIOD);
    if (account->cpu == account->delay_read_cpu ||
        (!is_urgent && account->time - account->delay_read_at < pause))
        return;
    struct delay_parts parts = {0};
    if (blocked->options->wait)
        parts = run_delay_divide(&account->run_delay, tid, ongoing, is_urgent);
    else
        parts.after_preemption = run_delay_take(&account->run_delay, tid);
    attribute_to_preemption(account, parts.after_preemption);
    account->period.wake_delay += parts.after_wakeup;
    account->delay_read_at = account->time;
    account->delay_read_cpu = account->cpu;
}

/* The thread has waited for a CPU for the whole of `duration`, and still does. The kernel adds that
 * to the run delay only when the wait ends, so it is added here in advance, or it would count
 * twice. That works only if the next reading of the run delay comes after the wait. */
static void count_ongoing_wait(struct account *account, int64_t duration) {
    if (account->cpu != account->delay_read_cpu)
        return;
    if (account->is_blocked)
        account->period.wake_delay += duration;
    else
        attribute_to_preemption(account, duration);
    run_delay_anticipate(&account->run_delay, duration);
}

/* Returns NULL when out of memory. */
static struct blocked_stack *hold_stack(struct blocked *blocked, struct walk_result *walk) {
    if (walk->has_unknown_code)
        wakeup_signal(&blocked->capture->poller_wakeup);
    /* Or each sample of the stored stack would wake a thread again. */
    walk->has_new_method = walk->has_unknown_code = false;
    struct blocked_stack *stack = blocked_stack_table_hold(&blocked->stacks, walk);
    if (!stack)
        health_add(HEALTH_droppedMemory, 1);
    return stack;
}

/* Never gives FOUND_RUNNABLE. */
static struct blocked_location locate(struct blocked *blocked, uint32_t index, bool was_busy) {
    const struct thread *thread = threads_at(index);
    struct account *account = &blocked->accounts[index];
    struct blocked_location found =
        blocked_location_find(blocked->walker, blocked->options, thread,
                              blocked->entries[index].java_thread, account->cpu, was_busy);
    const struct blocked_stack *asleep =
        found.has_stack && found.lacks_leaf
            ? blocked_stack_table_recall(&blocked->stacks, &found.stack)
            : NULL;
    if (found.kind == FOUND_RUNNABLE) {
        enum switch_kind last = run_delay_last_switch(&account->run_delay, thread->tid);
        bool was_woken = last == SWITCH_VOLUNTARY || (last == SWITCH_UNKNOWN && asleep);
        found.kind = was_woken ? FOUND_BLOCKED : FOUND_PREEMPTED;
    }
    /* A woken thread's native frames are those with which a thread last slept in the same call. */
    if (found.kind == FOUND_BLOCKED && asleep) {
        found.stack.frames = asleep->frames;
        found.stack.count = asleep->walk.count;
        found.stack.flaw = asleep->walk.flaw;
    }
    return found;
}

static void note_preemption(struct blocked *blocked, uint32_t index,
                            struct blocked_location *found) {
    struct account *account = &blocked->accounts[index];
    struct preemption_job job = preemption_job(blocked, index);
    struct preempted_place place = {PLACE_IN_JAVA, NULL, found->context};
    if (found->has_stack) {
        place.stack = hold_stack(blocked, &found->stack);
        place.kind = place.stack ? PLACE_AFTER_JAVA_FRAMES : PLACE_UNKNOWN;
    }
    preemption_found(&account->preemption, &job, place,
                     account->time - previous_poll_of(blocked, index));
    threads_at(index)->preempted_at = account->cpu;
}

/* If the thread has left its period, queues that, and if it is blocked elsewhere, begins a new one.
 * Otherwise the period has had `wakeups` more waits. */
static void move_to(struct blocked *blocked, uint32_t index, struct blocked_location *found,
                    int64_t wakeups) {
    struct account *account = &blocked->accounts[index];
    struct blocked_period *period = &account->period;
    bool was_blocked = account->is_blocked;
    account->is_blocked = found->kind == FOUND_BLOCKED;
    account->is_preempted = found->kind == FOUND_PREEMPTED;
    account->is_woken = account->is_blocked && found->lacks_leaf;
    if ((was_blocked && period->state == STATE_IN_NATIVE) ||
        (account->is_blocked && found->state == STATE_IN_NATIVE))
        blocked->last_native_change = account->time;
    account->was_in_native |= account->is_blocked && found->state == STATE_IN_NATIVE;
    if (account->is_preempted)
        note_preemption(blocked, index, found);
    if (!account->is_blocked) {
        if (was_blocked)
            queue_period(blocked, index, false);
        return;
    }
    account->polls_running = 0;
    struct blocked_stack *stack = found->has_stack ? hold_stack(blocked, &found->stack) : NULL;
    if (stack && !found->lacks_leaf && blocked->options->wait)
        blocked_stack_table_remember(&blocked->stacks, stack);
    blocked_period_complete_io(period, found, stack);
    if (!was_blocked || !blocked_period_matches(period, found, stack)) {
        if (was_blocked)
            queue_period(blocked, index, false);
        blocked_period_begin(period, found, account->time,
                             account->time - max_i64(account->unattributed, 0));
        period->waits = max_i64(blocked->entries[index].is_sparse ? wakeups : 0, period->waits);
    } else {
        period->waits += wakeups;
    }
    blocked_stack_table_release(&blocked->stacks, period->stack);
    period->stack = stack;
}

/* Adds the time that the thread has spent off the CPU since the last update. */
static void advance_clocks(struct account *account, int64_t time, int64_t cpu) {
    account->unattributed += time - account->time - (cpu - account->cpu);
    account->time = time;
    account->cpu = cpu;
    if (time >= account->estimate_deadline) {
        account->unattributed -= account->estimate;
        account->estimate = 0;
    }
}

void blocked_account_update(struct blocked *blocked, uint32_t index, uint64_t signature,
                            bool is_complete) {
    struct poll_entry *entry = &blocked->entries[index];
    struct account *account = &blocked->accounts[index];
    pid_t tid = threads_at(index)->tid;
    int64_t cpu = now_cpu(tid), time = now();
    if (cpu < 0) /* The thread has ended. */
        return;
    int64_t last_update = account->time, ran = cpu - account->cpu;
    int64_t previous_poll = previous_poll_of(blocked, index);
    advance_clocks(account, time, cpu);
    bool may_have_moved =
        ran || account->needs_walk || !(account->is_blocked || account->is_preempted);
    struct blocked_location found = {.kind = account->is_blocked ? FOUND_BLOCKED : FOUND_PREEMPTED};
    if (may_have_moved)
        found = locate(blocked, index, ran > (time - last_update) / 10 * 9);
    bool is_runnable = found.kind == FOUND_PREEMPTED || found.lacks_leaf;
    int64_t runs_before = account->run_delay.runs;
    read_run_delay(blocked, account, tid, ongoing_switch(&found), is_complete || is_runnable);
    /* A thread whose signature stays the same is updated seldom, and can wake often in between. */
    int64_t wakeups = !ran ? 0
                      : signature != entry->signature && !entry->is_sparse
                          ? 1
                          : max_i64(min_i64(account->run_delay.runs - runs_before,
                                            (time - last_update) / SHORTEST_INTERVAL),
                                    1);
    if (ran && account->is_blocked) {
        /* If the signature has just changed, the period lasted until the previous poll at least. If
         * it has not, the thread woke at an unknown moment since the last update: take the middle.
         */
        int64_t lasted =
            max_i64(previous_poll - last_update, 0) / (signature == entry->signature ? 2 : 1);
        attribute_to_period(account, lasted, last_update + lasted);
    }
    bool was_waiting = !account->is_blocked || account->is_woken;
    if (may_have_moved)
        move_to(blocked, index, &found, wakeups);
    else if (account->is_preempted)
        preemption_found_again(&account->preemption, time, time - last_update);
    account->needs_walk = false;
    bool is_waiting = !ran && was_waiting && (!account->is_blocked || account->is_woken);
    if (is_waiting)
        count_ongoing_wait(account, time - last_update);
    if (ran && !account->is_blocked && ++account->polls_running % POLLS_BEFORE_STEAL == 0) {
        read_run_delay(blocked, account, tid, ongoing_switch(&found), true);
        /* The time since the last update may hold a wait that the run delay does not have yet. */
        attribute_to_preemption(account,
                                max_i64(account->unattributed - (time - last_update - ran), 0));
        account->period.wake_delay = 0;
    }
    /* A wait that goes on is held back, since its end may bring a signal with its stack. */
    queue_preemption(blocked, index,
                     blocked->options->wait * (is_waiting ? INTERVALS_PER_ONGOING_WAIT : 1));

    entry->signature = signature;
    entry->next_update = 0;
    if (!account->is_blocked)
        return;
    /* A poll stands for the time since the one before. If the period got all that is unattributed,
     * a short wait would get more after another wait than after a stretch of running. */
    int64_t claim = time - (ran ? max_i64(last_update, previous_poll) : last_update);
    int64_t interval =
        entry->is_sparse ? blocked_full_poll_interval(blocked) : blocked_interval(blocked);
    int64_t reserve = is_complete ? 0 : RESERVE_INTERVALS * interval;
    attribute_to_period(account, max_i64(claim, account->unattributed - reserve), time);
    int64_t polls = max_i64(blocked->tracked_count / CLOCK_READS_PER_POLL, POLLS_PER_CLOCK_READ);
    entry->next_update = time + min_i64(polls * blocked_interval(blocked),
                                        (time - account->period.found_at) / AGE_DIVISOR);
}

void blocked_account_open(struct blocked *blocked, uint32_t index, uintptr_t java_thread) {
    const struct thread *thread = threads_at(index);
    struct account *account = &blocked->accounts[index];
    int64_t cpu = now_cpu(thread->tid), time = now();
    *account = (struct account){.time = time,
                                .cpu = cpu,
                                .delay_read_at = time,
                                .delay_read_cpu = cpu,
                                .period.end = blocked->previous_poll};
    blocked->entries[index] = (struct poll_entry){.java_thread = java_thread};
    blocked->tracked_count++;
    /* A thread that lives for less than the gap between two polls is seen only by chance. To make
     * up for those that are missed, a thread that is first seen blocked gets the whole gap. But a
     * thread that outlives the gap was certain to be seen, so at that deadline the `estimate`,
     * which is what it got beyond its true time off the CPU, is taken back. */
    int64_t gap = time - blocked->previous_poll, started = thread->started.time;
    account->unattributed = gap;
    struct blocked_location found = locate(blocked, index, false);
    run_delay_start(&account->run_delay, thread->tid, blocked->options->wait != 0,
                    ongoing_switch(&found));
    account->rate_chosen_at = time;
    account->runs_then = account->run_delay.runs;
    move_to(blocked, index, &found, 0);
    if (!account->is_blocked)
        account->unattributed = 0;
    if (started > blocked->previous_poll) {
        account->estimate = account->unattributed - (time - started - (cpu - thread->started.cpu));
        account->estimate_deadline = started + gap;
    }
    if (account->is_blocked)
        attribute_to_period(account, INT64_MAX, time);
}

void blocked_account_queue(struct blocked *blocked, uint32_t index, bool is_complete) {
    queue_period(blocked, index, is_complete);
    if (is_complete)
        queue_preemption(blocked, index, 1);
}

void blocked_forget(struct blocked *blocked, struct thread *thread) {
    uint32_t index = threads_index(thread);
    struct account *account = &blocked->accounts[index];
    if (!blocked->entries[index].java_thread)
        return;
    int64_t ended = thread->ended.time, previous_poll = previous_poll_of(blocked, index);
    if (ended > max_i64(account->time, account->estimate_deadline))
        advance_clocks(account, ended, thread->ended.cpu);
    else if (account->is_blocked && previous_poll > account->time)
        advance_clocks(account, previous_poll, account->cpu);
    /* No later poll will find the thread blocked, so its last stack gets what is left. */
    if (account->is_blocked)
        attribute_to_period(account, INT64_MAX, account->time);
    else if (account->period.found_at && account->polls_running < POLLS_BEFORE_STEAL)
        attribute_to_period(account, INT64_MAX, account->period.end);
    else
        attribute_to_preemption(account, max_i64(account->unattributed, 0));
    blocked_account_queue(blocked, index, true);
    preemption_forget(&account->preemption, &blocked->stacks);
    blocked_stack_table_release(&blocked->stacks, account->period.stack);
    blocked->entries[index] = (struct poll_entry){0};
    blocked->tracked_count--;
}
