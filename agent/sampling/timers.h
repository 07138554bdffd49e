/* Each thread's CPU timers, and the signal that they send. Unless a function says otherwise, its
 * caller holds the threads' lock. timers_can_use_perf, timers_init, timers_change and
 * timers_add_perf also need a thread with the private descriptor table. */
#pragma once
#include "agent/model/threads.h"
#include "common/options.h"

struct timers {
    struct timing *timing;
    atomic_int signal;
    bool may_change_signal; /* The user did not name one. */
    int64_t requested_kind; /* The `timer` option. */
    atomic_bool use_perf;
    uint64_t count;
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
 * counted in Health as skipped, and the user is warned. */
void timers_arm(struct timers *timers, struct thread *thread);

/* Deletes the thread's timers, if any, and waits until its signal handler has returned. */
void timers_disarm(struct timers *timers, struct thread *thread);

/* If perf is in use, adds a perf event to each thread that has run for long enough. */
void timers_add_perf(struct timers *timers);

/* If another library has taken the signal over, moves all timers to a free one, or deletes them. */
void timers_check_signal(struct timers *timers);
