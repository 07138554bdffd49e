/* Accounts for the time that Java threads spend off the CPU, without sending them a signal.
 * For one thread at a time. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/sampling/blocked_stack_table.h"
#include "common/options.h"

struct blocked {
    const struct options *options;
    struct capture *capture;
    struct walker *walker;
    struct blocked_stack_table kept;
    struct glance *glances;
    struct account *accounts;
    size_t capacity;
    int64_t previous_look, watched;
    int64_t last_native; /* When a thread was last seen to block in a native method, or to go on. */
};

/* Uses `walker` and up to `budget` bytes for stacks. Returns false when out of memory. */
bool blocked_init(struct blocked *blocked, const struct options *options, struct capture *capture,
                  struct walker *walker, size_t budget);

/* The bytes that it takes for each entry of the thread table. */
size_t blocked_bytes_per_thread(void);

/* The time between looks that the options ask for, or 0 if they want none. */
int64_t blocked_interval(struct blocked *blocked);

/* Whether looks have long been in vain: only native methods are watched, and in those no thread has
 * blocked or woken. */
bool blocked_is_idle(struct blocked *blocked, int64_t time);

/* Looks at every Java thread once. The looks need not be evenly spaced. */
void blocked_poll(struct blocked *blocked);

/* A thread's CPU clock as a recent look found it, or -1. */
int64_t blocked_recent_cpu(struct blocked *blocked, uint32_t index);

/* Queues what is still owed to a thread. Before its entry is freed, this must have been called. */
void blocked_forget(struct blocked *blocked, struct thread *thread);

/* Queues the time so far of each thread from *next on; with `to_the_last`, also what is less than
 * an interval. Returns false if the queue must be emptied before it can go on. */
bool blocked_flush(struct blocked *blocked, uint32_t *next, bool to_the_last);

/* Has the next look walk every thread again. If the options have changed, blocked_flush came
 * first. */
void blocked_invalidate(struct blocked *blocked);

/* A last look, which forgets each thread. Returns false if the queue must be emptied before it
 * can go on. */
bool blocked_finish(struct blocked *blocked);

void blocked_free(struct blocked *blocked);
