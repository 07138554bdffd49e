/* Each thread's CPU timers, and the signal that they send. The caller holds the threads' lock. */
#pragma once
#include "agent/model/threads.h"
#include "common/options.h"

/* Chooses the signal and the kind of timer, installs the handler and fills in *timing. */
bool timers_start(const struct options *options, struct timing *timing, struct error *err);

/* On a thread with the private descriptor table, as are timers_start, timers_change and
 * timers_add_perf. */
bool timers_can_use_perf(const struct options *options, struct error *why);

/* Applies new intervals to every thread. On failure, changes nothing. */
bool timers_change(const struct options *options, struct error *err);

/* "posix" or "perf" */
const char *timers_kind(void);

/* The signal in use, or 0 if none could be had. */
int timers_signal(void);

/* If the system has no timer to spare, the thread goes without; that is counted and said. */
void timers_arm(struct thread *thread);
void timers_disarm(struct thread *thread);

/* If perf is in use, adds it to the threads that have turned out to be busy. */
void timers_add_perf(void);

/* If another library has taken the signal over, moves all timers to a free one, or stops them. */
void timers_check_signal(void);
