/* Reads from outside which threads wait for which locks, and who holds those. No thread is stopped
 * for that, so two answers need not fit together.
 *
 * Between capture_enter and capture_leave, after fault_guard_install; never in a signal handler.
 * Nothing here wakes a thread, calls into the JVM or needs a safepoint. */
#pragma once
#include "agent/hotspot/awaited_lock.h"
#include "agent/hotspot/lock_owner.h"
#include "agent/model/thread_ref.h"
#include "agent/probes/contention.h"
#include "common/buffer.h"

/* A thread that holds a lock or waits for one. All zeros is none. */
struct lock_user {
    uintptr_t java_thread; /* For a mounted virtual thread, its carrier. */
    uint32_t index;        /* Of that JavaThread in the thread table. */
    int64_t unmounted_id;  /* Instead of those two. */
};

static inline bool lock_user_exists(struct lock_user user) {
    return user.java_thread || user.unmounted_id;
}

static inline bool lock_user_equal(struct lock_user a, struct lock_user b) {
    return a.java_thread == b.java_thread && a.unmounted_id == b.unmounted_id;
}

/* The threads that wait for one lock. */
struct lock_queue {
    struct lock_user waiter; /* Picked at random, among the selected threads if there are any. */
    double selected;         /* How many of them the `thread` option selects. */

    /* For when that waiter has moved on: the lock's id, or else where it was. */
    uint32_t lock;
    struct lock_location location;
};

/* Fills `queues` with a struct lock_queue for each lock for which a JavaThread waits; and
 * `reentering` with the ascending uint32_t indexes of the selected threads among them that want
 * their lock back (see reentry.h). Returns false if a collection is in the way. */
bool wait_graph_list(struct buffer *queues, struct buffer *reentering);

/* Appends the queues of unmounted_waiters.h. */
void wait_graph_list_unmounted(struct buffer *queues);

/* One thread's wait. */
struct wait_edge {
    struct lock_user waiter, holder;
    struct lock_owner owner; /* Without a holder, its kind says why. */
    struct wait_target target;
    uint32_t lock;          /* Its id; 0 until wait_graph_identify. */
    uintptr_t class_symbol; /* From awaited_lock_class. */
    uintptr_t object;       /* As of that heap_epoch. */
    uint64_t epoch;
};

/* Returns false if the thread waits for no lock, or a collection is in the way. */
bool wait_graph_read(struct lock_user waiter, struct wait_edge *edge);

/* As wait_graph_read, but also if the queue's waiter has got the lock since. */
bool wait_graph_read_queue(const struct lock_queue *queue, struct wait_edge *edge);

/* Whether the edge's lock has the same holder as when it was read. */
bool wait_graph_has_same_holder(const struct wait_edge *edge);

/* Returns the lock's id in lock_table.h, or 0; and notes its holder there. */
uint32_t wait_graph_identify(struct wait_edge *edge);

/* The id of the lock that was there, or 0 if a collection has come since. */
uint32_t wait_graph_identify_location(struct lock_location lock);

void wait_graph_class_name(const struct wait_edge *edge, char name[CLASS_NAME_SIZE]);

/* The id of the virtual thread that a JavaThread carries, or 0. */
int64_t wait_graph_mounted_id(struct lock_user user);

/* Names the thread, or the virtual thread that it carries; and the platform thread alone. */
struct thread_ref wait_graph_name(struct lock_user user);
struct thread_ref wait_graph_name_platform(uint32_t index);

/* These two take no lock, and so are for the application's threads too. The first needs no
 * fault_guard_install, finds a thread that has just ended too, and leaves out the name. */
struct thread_ref wait_graph_find_past_owner(struct lock_owner owner);
struct lock_owner wait_graph_search_lock_stacks(uintptr_t monitor);
