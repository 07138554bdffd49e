/* Each thread's CPU timers, and the signal that they send. Unless a function says otherwise, its
 * caller holds the threads' lock. timers_can_use_perf, timers_init, timers_change and
 * those with "perf" in their names also need a thread with the private descriptor table. */
#pragma once
#include "agent/model/threads.h"
#include "common/buffer.h"
#include "common/options.h"

struct timers {
    struct timing *timing;
    atomic_int signal;
    bool may_change_signal;          /* The user did not name one. */
    int64_t requested_kind;          /* The `timer` option. */
    atomic_bool use_perf;            /* For every thread. */
    atomic_bool may_use_perf;        /* The options allow it for the threads that need it. */
    bool has_checked_perf, has_perf; /* The system allows it. Only the poller thread uses these. */
    atomic_bool are_short;
    uint64_t count, perf_count;
    struct buffer unclosed; /* The descriptors of perf events that are no longer used. */
    uint64_t pending_limit; /* No timer is made once the user has this many signals pending. */
    uint64_t allowance;     /* How many timers may be made before that is checked again. */
};

/* Needs no lock. */
bool timers_can_use_perf(const struct options *options, struct error *why);

/* Needs no lock. Chooses the signal and the kind of timer, installs the signal handler, and fills
 * in *timing, to which it keeps a pointer. */
bool timers_init(struct timers *timers, const struct options *options, struct timing *timing,
                 struct error *err);

/* Applies new intervals or another kind of timer to every thread. On failure, changes nothing. */
bool timers_change(struct timers *timers, const struct options *options, struct error *err);

/* Needs no lock. "posix" or "perf". */
const char *timers_kind(const struct timers *timers);

/* Needs no lock. The signal in use, or 0 if it has been taken over and no other was free. */
int timers_signal(const struct timers *timers);

/* Gives the thread a timer unless it has one. If the system has none to spare, the thread is
 * counted in Health as skipped, once, and the user is warned. */
void timers_arm(struct timers *timers, struct thread *thread);

/* Deletes the thread's timers, if any, and waits until its signal handler has returned. */
void timers_disarm(struct timers *timers, struct thread *thread);

/* Needs no lock. Whether a thread has ever been refused a timer. */
bool timers_are_short(const struct timers *timers);

/* Whether timers are short, and too few could be made for threads that start. */
bool timers_lack_reserve(const struct timers *timers);

/* Deletes a thread's timers, so that another can have one. The thread counts as skipped. */
void timers_take(struct timers *timers, struct thread *thread);

/* If perf is for every thread, adds a perf event to each that has run for long enough. */
void timers_add_perf(struct timers *timers);

/* Without the lock, before timers_need_perf with a need. It takes the kernel long to set up the
 * first perf event, and threads that start or end would wait for that. */
void timers_prepare_perf(struct timers *timers);

/* Without the lock. Closes the perf events of timers that were deleted. That is left to this call,
 * as a thread that ends lacks the descriptor table. */
void timers_close_perf(struct timers *timers);

/* Gives the thread a perf event if it needs one and may have one, or takes away one that it no
 * longer needs. Returns whether it has one. */
bool timers_need_perf(struct timers *timers, struct thread *thread, bool is_needed);

/* If another library has taken the signal over, moves all timers to a free one, or deletes them. */
void timers_check_signal(struct timers *timers);
