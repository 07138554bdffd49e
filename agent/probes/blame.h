/* The blame thread. While threads wait for locks, it looks at random moments who holds them up, and
 * charges their time to that thread's stack (charges.h). It mostly sleeps while nobody waits.
 * Unless a function says otherwise, it is for the writer thread. */
#pragma once
#include "common/options.h"

/* Starts or ends the thread, as `lock` says. */
void blame_set(const struct options *combined);

/* Any thread, never a signal handler. A wait for a lock has begun at `time`. */
void blame_note_wait(int64_t time);

/* unmounted_waiters.h has a new list, which stands for the last `span` nanoseconds. */
void blame_note_unmounted(int64_t span, bool has_waiters);

/* Looks for deadlocks. If `is_complete`, also queues all waited time up to now. */
bool blame_catch_up(bool is_complete);

/* Any thread. The bytes held for stacks and names. */
size_t blame_memory(void);
