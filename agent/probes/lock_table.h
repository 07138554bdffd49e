/* Gives each contended lock an id, which stays the same when the collector moves the object or the
 * JVM deflates its monitor. The table follows the object with a weak reference: an identity hash
 * would change the hashes that the application gets, and revoke a bias.
 *
 * It has room for LOCK_TABLE_SIZE locks. One that has had no waiter for long gives way, and gets a
 * new id when it comes back. An id is never 0. No function waits long for another thread. */
#pragma once
#include "agent/hotspot/awaited_lock.h"
#include "agent/hotspot/lock_owner.h"
#include <jni.h>

enum { LOCK_TABLE_SIZE = 512 };

/* On a Java thread, one call at a time. Turning it off deletes the weak references: at once, or for
 * a lock that is pinned when its last waiter leaves. */
void lock_table_switch(JNIEnv *jni, bool is_on);

/* On a Java thread. Returns the id of `object`, and pins it as one waiter until lock_table_leave.
 * Returns 0 if the table is off, busy or full of pinned locks; lock_table_leave accepts that. */
uint32_t lock_table_enter(JNIEnv *jni, jobject object);
void lock_table_leave(JNIEnv *jni, uint32_t id);

/* Any thread, after fault_guard_install. The id of the lock that a thread waits for, or 0. Without
 * JNI, a new lock is followed through its waiters, until lock_table_enter meets it. */
uint32_t lock_table_identify(struct wait_target target);

/* The same for a virtual thread without a carrier, which waits for `object` or its `monitor`.
 * `heap` has found that, and is checked here. After a collection, such a lock keeps its id if it
 * has not moved, or if a waiter passes the id that it had for it as `before`. */
uint32_t lock_table_identify_object(struct heap_reader *heap, uintptr_t object, uintptr_t monitor,
                                    uint32_t before);

/* The rest are signal-safe, and do nothing or return zeros for an id that is no longer valid. */

/* Needs fault_guard_install. */
uintptr_t lock_table_object(struct heap_reader *heap, uint32_t id);

/* Goes through the locks that have waiters; *position starts as 0. Returns 0 after the last. */
uint32_t lock_table_next_contended(uint32_t *position, uint32_t *waiters);

/* Says how many threads the lock holds up. Those beyond its pins, such as the waiters of a chain,
 * count as waiters until the next call. */
void lock_table_note_waiters(uint32_t id, uint32_t waiters);

/* The ObjectMonitor that its latest waiter has blocked on; 0 for java.util.concurrent. */
void lock_table_note_monitor(uint32_t id, uintptr_t monitor);
uintptr_t lock_table_monitor(uint32_t id);

/* The thread that was last seen to hold it. Only OWNER_ID and OWNER_ADDRESS are noted. */
void lock_table_note_owner(uint32_t id, struct lock_owner owner);
struct lock_owner lock_table_last_owner(uint32_t id);
