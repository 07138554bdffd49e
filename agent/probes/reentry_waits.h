/* Records the waits to get a lock back after notify or signal (reentry.h) as waits for locks. They
 * have no hook, so the rounds of the blame thread sample them: a thread gets the time of each round
 * that finds it waiting. A wait is recorded only if it is seen to last for the threshold.
 *
 * One thread at a time. Functions that take a capture have the conditions of wait_graph.h. */
#pragma once
#include "agent/capture/capture.h"
#include "common/buffer.h"

/* The stacks may take `budget` bytes. */
void reentry_waits_set(int64_t threshold, size_t budget);

/* A round that stands for the time from `from` to `to` has found those threads, as listed by
 * wait_graph_list. It queues the waits that have ended. */
void reentry_waits_update(struct capture *capture, const struct buffer *threads, int64_t from,
                          int64_t to);

/* Looks whether new waits have lasted. Returns when it must be called again, or INT64_MAX. */
int64_t reentry_waits_poll(struct capture *capture, int64_t time);

/* Queues the part that has passed of each wait. */
void reentry_waits_catch_up(struct capture *capture, int64_t time);

/* Drops what is not queued. */
void reentry_waits_forget(void);

/* Any thread. The bytes in use. */
size_t reentry_waits_memory(void);
