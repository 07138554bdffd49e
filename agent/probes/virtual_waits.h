/* Samples the virtual threads that have no carrier, for the options `wait` and `lock`. It works in
 * rounds. In each, the sweeps go on (virtual_sweep.h), some of the threads that they meet are
 * picked (virtual_strata.h), and those that are followed are looked at (virtual_followed.h).
 *
 * The writer thread only. All of it is read from the heap: nothing here calls into the JVM, needs a
 * safepoint, holds a reference or runs on an application's thread. */
#pragma once
#include "agent/unwind/walk.h"
#include "common/options.h"

/* While samples are being captured; but with both options off, at any time. */
void virtual_waits_set(const struct options *combined);

/* Runs a round if one is due. Returns when it must be called again, or INT64_MAX. */
int64_t virtual_waits_poll(int64_t time);

/* Queues the time so far. Returns false if the queue must be drained first; the next call then goes
 * on. */
bool virtual_waits_catch_up(bool is_complete);

/* Any thread. A GC pause of that length, in which no thread could be looked at, has just ended. */
void virtual_waits_note_pause(int64_t nanos);

struct virtual_inspection {
    enum thread_state state;
    struct context context;
    /* The ObjectMonitor and the object that it waits for, or 0. The object is valid as long as a
     * heap_reader is that was begun before. */
    uintptr_t monitor, awaited;
    uint64_t values;          /* Nearly always changes when it has run, and can at a collection. */
    struct walk_result stack; /* Without a walker, only `mounted` is set. */
};

/* Any of the agent's threads, after fault_guard_install. Reads the thread with that id now. Returns
 * false if it is mounted or cannot be found. Without a walker, sleeping and I/O count as parked. */
bool virtual_waits_inspect(struct walker *walker, int64_t id, struct virtual_inspection *out);

/* Under the same conditions: the id of the followed thread that has the object on its lock stack,
 * or 0. */
int64_t virtual_waits_search_lock_stacks(uintptr_t object);

/* Any thread. The bytes of the tables. */
size_t virtual_waits_memory(void);
