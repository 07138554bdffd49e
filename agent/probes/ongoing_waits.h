/* Records waits for locks from outside, where the waiting thread cannot do so itself (see locks.h):
 *
 * - The part that has passed of each wait that has not ended.
 * - Waits that began before the hooks were in place. Such an "unhooked" wait is found by a search
 * of all threads, and its end by polling.
 *
 * The writer thread only. Nothing here wakes a thread, calls into the JVM or needs a safepoint. */
#pragma once
#include "agent/model/sample.h"
#include "common/options.h"

/* While samples are being captured; but with `lock` off, at any time. If this turns it on, `start`
 * is the time from which waits count. */
void ongoing_waits_set(const struct options *combined, int64_t start);

/* Follows the unhooked waits. Returns when it must be called again, or INT64_MAX. */
int64_t ongoing_waits_poll(int64_t time);

/* Queues all waits up to now. Returns false if the queue must be drained first; the next call then
 * goes on. If `is_complete`, it waits briefly for the end of a GC pause that hides a lock. */
bool ongoing_waits_catch_up(bool is_complete);

/* Each of the `consumers` calls this once before a thread's entry is used again, by when it is too
 * late for the queue. If the thread ended before the last part of its wait was queued, `take` gets
 * that part. */
void ongoing_waits_forget_thread(uint32_t thread, unsigned consumers,
                                 void (*take)(void *context, const struct sample *part),
                                 void *context);

/* Any thread. The bytes held for stacks and names. */
size_t ongoing_waits_memory(void);
