/* Accounts for the time that Java threads spend off the CPU, without sending them a signal.
 * For one thread at a time. */
#pragma once
#include "agent/capture/capture.h"
#include "common/options.h"

/* Uses `walker` and up to `budget` bytes for stacks. Returns false when out of memory. */
bool blocked_start(const struct options *options, struct capture *capture, struct walker *walker,
                   size_t budget);

/* The bytes that it takes for each entry of the thread table. */
size_t blocked_bytes_per_thread(void);

/* The time between looks that the options ask for, or 0 if they want none. */
int64_t blocked_interval(void);

/* Whether looks have long been in vain: only native methods are watched, and in those no thread has
 * blocked or woken. */
bool blocked_is_idle(int64_t time);

/* Looks at every Java thread once. The looks need not be evenly spaced. */
void blocked_poll(void);

/* A thread's CPU clock as a recent look found it, or -1. */
int64_t blocked_recent_cpu(uint32_t index);

/* Queues what is still owed to a thread. Before its entry is freed, this must have been called. */
void blocked_forget(struct thread *thread);

/* Queues the time so far of each thread from *next on; with `to_the_last`, also what is less than
 * an interval. Returns false if the queue must be emptied before it can go on. */
bool blocked_flush(uint32_t *next, bool to_the_last);

/* Has the next look walk every thread again. If the options have changed, blocked_flush came
 * first. */
void blocked_invalidate(void);

/* A last look, which forgets each thread. Returns false if the queue must be emptied before it
 * can go on. */
bool blocked_finish(void);

void blocked_stop(void);
