/* Gives a lock an id, which stays the same when the collector moves the object or the JVM deflates
 * its monitor. The table follows the object with a weak reference: an identity hash would change
 * the hashes that the application gets, and revoke a bias.
 *
 * A lock comes here only when an event names it. There is room for LOCK_TABLE_SIZE locks. One that
 * has not been named for long gives way, and gets a new id when it comes back. An id is never 0.
 * Only lock_table_switch ever waits for another thread. */
#pragma once
#include "agent/hotspot/awaited_lock.h"
#include "agent/hotspot/lock_owner.h"
#include <jni.h>

enum { LOCK_TABLE_SIZE = 512 };

/* On a Java thread, one call at a time. Turning it off deletes the weak references. */
void lock_table_switch(JNIEnv *jni, bool is_on);

/* On a Java thread. Returns the id of `object`, which is followed from now on; or 0 if the table is
 * off or a collection is in the way. `before` is an id that the lock had earlier, or 0. */
uint32_t lock_table_follow(JNIEnv *jni, jobject object, uint32_t before);

/* Any thread, after fault_guard_install. The id of the lock that a thread waits for, or 0. Without
 * JNI, a new lock is followed through that waiter, until lock_table_follow meets it. */
uint32_t lock_table_identify(struct wait_target target);

/* The same for `object`, or its `monitor`. `heap` has found that, and is checked here. After a
 * collection, a lock that nothing follows keeps its id if it has not moved, or if the caller passes
 * that id as `before`. */
uint32_t lock_table_identify_object(struct heap_reader *heap, uintptr_t object, uintptr_t monitor,
                                    uint32_t before);

/* The rest are signal-safe, and do nothing or return zeros for an id that is no longer valid. */

/* Whether lock_table_follow has yet to meet the lock. */
bool lock_table_lacks_reference(uint32_t id);

/* Needs fault_guard_install. */
uintptr_t lock_table_object(struct heap_reader *heap, uint32_t id);

/* The ObjectMonitor that a waiter was last seen to block on; 0 for java.util.concurrent. */
void lock_table_note_monitor(uint32_t id, uintptr_t monitor);
uintptr_t lock_table_monitor(uint32_t id);

/* The thread that was last seen to hold it. Only OWNER_ID and OWNER_ADDRESS are noted. */
void lock_table_note_owner(uint32_t id, struct lock_owner owner);
struct lock_owner lock_table_last_owner(uint32_t id);
