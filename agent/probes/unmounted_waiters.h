/* The virtual threads that wait for a lock while they are not mounted. No JavaThread shows those,
 * so the source that samples them reports them here. Any thread, never a signal handler. */
#pragma once
#include "agent/model/sample.h"
#include "common/buffer.h"

struct unmounted_waiter {
    struct virtual_thread thread;
    uint32_t lock; /* As in lock_table.h. */
    double count;  /* How many waiting threads it stands for. */
};

/* Replaces the list by a copy of `all`. */
void unmounted_waiters_set(const struct unmounted_waiter *all, size_t count);

/* Appends the list to `out`. */
void unmounted_waiters_copy(struct buffer *out);

/* Returns false if the thread with that id is not in the list. */
bool unmounted_waiters_find(int64_t id, struct unmounted_waiter *out);

/* The bytes that the list takes. */
size_t unmounted_waiters_memory(void);
