/* What the threads that wait for locks tell each other and the signal handlers: how many wait for a
 * lock, and which of them got it last.
 *
 * Every contended wait comes here, so this is one cache line for a lock, found by a hash of the
 * object's address. Locks can share a line, and a collection moves a lock to another. So all of it
 * is a hint. Lock-free and signal-safe. */
#pragma once
#include "agent/hotspot/lock_owner.h"

/* A lock: an ObjectMonitor, or if that is 0, the object as of that heap_epoch. */
struct lock_location {
    uintptr_t object, monitor;
    uint64_t epoch;
};

/* Counts a waiter. Returns a number other than 0, to pass to contention_leave once. */
uint32_t contention_enter(struct lock_location lock);

/* Returns whether other waiters remain. It accepts 0. */
bool contention_leave(uint32_t line);

uint32_t contention_waiters(uintptr_t object);

/* Goes through the locks that have waiters; *position starts as 0. Returns their number, or 0 after
 * the last lock. */
uint32_t contention_next(uint32_t *position, struct lock_location *lock);

/* The thread holds the lock at `time`. Only OWNER_ID and OWNER_ADDRESS are noted. */
void contention_note_owner(uintptr_t object, struct lock_owner owner, int64_t time);

/* The owner that was noted last, if that was at `since` or later; or else OWNER_UNKNOWN. */
struct lock_owner contention_last_owner(uintptr_t object, int64_t since);
