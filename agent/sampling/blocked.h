/* Accounts for the time that Java threads spend off the CPU, without sending them a signal, and
 * queues that time as samples. For one thread at a time: the poller thread, or whoever has paused
 * it. Never in a signal handler. */
#pragma once
#include "agent/sampling/blocked_account.h"

/* The memory that blocked_init takes for each entry of the thread table. */
size_t blocked_bytes_per_thread(void);

/* After threads_start. Keeps the three pointers, and uses up to `stack_budget` bytes for stacks.
 * Returns false when out of memory. */
bool blocked_init(struct blocked *blocked, const struct options *options, struct capture *capture,
                  struct walker *walker, size_t stack_budget);

/* Once no account is open, which blocked_finish ensures. */
void blocked_free(struct blocked *blocked);

/* Whether polls may come less often: `wait` is off, and for some time no thread has blocked or
 * woken in a native method. */
bool blocked_is_idle(const struct blocked *blocked, int64_t time);

/* Polls the selected Java threads once. The polls need not be evenly spaced. A thread that wakes
 * more often than they come, and does not block in native methods, is polled only as often as
 * `wait` needs. */
void blocked_poll(struct blocked *blocked);

/* The CPU clock of the thread at that index if a recent poll has read it, or else -1. */
int64_t blocked_recent_cpu(const struct blocked *blocked, uint32_t index);

/* Queues the time so far of each thread from index *next on; if `is_complete`, also amounts of less
 * than an interval. Returns false if the queue is half full: the caller then drains it and calls
 * again with the same *next. */
bool blocked_flush(struct blocked *blocked, uint32_t *next, bool is_complete);

/* Has the next poll walk every blocked thread again. To change the options, do a complete
 * blocked_flush, change them, and then call this. */
void blocked_invalidate(struct blocked *blocked);

/* Polls each thread that has an account for the last time, and forgets it. Returns false if the
 * queue is half full: the caller then drains it and calls again. */
bool blocked_finish(struct blocked *blocked);
