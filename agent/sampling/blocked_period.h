/* A time during which a thread is found blocked in one place, and how that time is queued as
 * samples. blocked.c decides how much time it is. Never in a signal handler. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/blocked_location.h"
#include "agent/sampling/blocked_stack_table.h"

enum remainder_kind { REMAINDER_IN_NATIVE, REMAINDER_WAIT, REMAINDER_WAKE_DELAY, REMAINDER_KINDS };

/* The thread may run between the polls that find it there. Each thread has one of these, for one
 * period after another. To begin with, all zeros. */
struct blocked_period {
    enum thread_state state;
    struct context context;
    struct io_wait io;
    struct blocked_stack *stack; /* NULL if the options need none. */
    int64_t found_at;            /* 0 if the thread has never been found blocked. */
    int64_t start, end, weight;  /* The part of the period that is not yet queued. */
    int64_t waits;               /* How many waits began in that part. */
    int64_t wake_delay; /* How much of the blocked time not yet queued was a wait for a CPU. */
    int64_t remainder[REMAINDER_KINDS]; /* Of periods too short for a sample. */
};

/* What blocked_period_queue needs of its caller. */
struct blocked_period_job {
    struct capture *capture;
    const struct options *options;
    int64_t poll_interval;
    uint32_t thread;
};

/* A thread that has been woken no longer shows its system call. This gives it that of its own last
 * wait in the stored `stack`, or else that of any thread's, without the target. Call it for a
 * thread that is asleep too, and before the period's stack changes. `stack` may be NULL. */
void blocked_period_complete_io(const struct blocked_period *period, struct blocked_location *found,
                                struct blocked_stack *stack);

/* Whether a thread that is found there, in the stored `stack`, is still in this period. */
bool blocked_period_matches(const struct blocked_period *period,
                            const struct blocked_location *found,
                            const struct blocked_stack *stack);

/* Begins a period with one wait, once the last has been queued. The caller sets the stack. */
void blocked_period_begin(struct blocked_period *period, const struct blocked_location *found,
                          int64_t found_at, int64_t start);

/* Queues the part of the period that is not yet queued. Unless `is_complete`, parts that are well
 * short of their interval are added up, and the stack of the part that completes an interval gets
 * that interval. */
void blocked_period_queue(struct blocked_period *period, const struct blocked_period_job *job,
                          bool is_complete);
