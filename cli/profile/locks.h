/* The locks that the agent has told apart, and the deadlocks that it has found. */
#pragma once
#include "cli/profile/profile.h"

/* A profile tells this many locks apart. Further ones go by their class. */
enum { LOCKS_LIMIT = 1000 };

/* Returns a name number, for a text such as "com.shop.Cache #3". `class` is a frame plus one, and
 * `id` is the event's `address`. Either may be 0. */
uint32_t locks_add_name(struct profile *profile, uint32_t jvm, uint32_t class, uint64_t id);

/* That name without its package. */
const char *locks_short_name(const struct profile *profile, uint32_t lock);

/* One thread of a deadlock. It waits for the thread at the next position of its cycle. */
struct deadlocked_thread {
    struct deadlock_key {
        uint64_t cycle;
        uint32_t jvm, position;
    } key;
    uint32_t length; /* Of the cycle, as the file says. Some threads may be missing. */
    uint32_t thread, stack;
    uint32_t name, owner, lock; /* Name numbers. A mounted virtual thread has its own name here. */
    bool is_selected;           /* By the filters on threads, tags and stacks. */
};

/* Of a thread that is reported again and again, this keeps the first report. */
void locks_add_deadlocked(struct profile *profile, const struct deadlocked_thread *thread);

static inline const struct deadlocked_thread *locks_deadlocked(const struct profile *profile,
                                                               size_t *count) {
    return keyed_rows(&profile->deadlocked, count);
}
