/* Each thread's CPU timers, and the signal that they send. The caller holds the threads' lock. */
#pragma once
#include "agent/model/threads.h"
#include "common/options.h"

struct timers {
    struct timing *timing;
    atomic_int signal;
    int64_t requested_kind; /* The `timer` option. */
    bool may_move;
    atomic_bool use_perf;
    uint64_t count, limit, credit;
};

/* Chooses the signal and the kind of timer, installs the handler and fills in *timing. */
bool timers_init(struct timers *timers, const struct options *options, struct timing *timing,
                 struct error *err);

/* On a thread with the private descriptor table, as are timers_init, timers_change and
 * timers_add_perf. */
bool timers_can_use_perf(const struct options *options, struct error *why);

/* Applies new intervals to every thread. On failure, changes nothing. */
bool timers_change(struct timers *timers, const struct options *options, struct error *err);

/* "posix" or "perf" */
const char *timers_kind(const struct timers *timers);

/* The signal in use, or 0 if none could be had. */
int timers_signal(const struct timers *timers);

/* If the system has no timer to spare, the thread goes without; that is counted and said. */
void timers_arm(struct timers *timers, struct thread *thread);
void timers_disarm(struct timers *timers, struct thread *thread);

/* If perf is in use, adds it to the threads that have turned out to be busy. */
void timers_add_perf(struct timers *timers);

/* If another library has taken the signal over, moves all timers to a free one, or stops them. */
void timers_check_signal(struct timers *timers);
