/* Charges the time of a lock's waiters to the stack of the thread that holds them up, and queues
 * it. One thread at a time, under the conditions of wait_graph.h. */
#pragma once
#include "agent/capture/capture.h"
#include "agent/probes/wait_graph.h"

/* Follows the chain of owners from the queue's lock. `weight` is the waiters' time. Returns a hash
 * that stays the same for as long as the last owner stands still. */
uint64_t charges_add(struct capture *capture, struct lock_queue queue, int64_t weight);

/* Queues the charges that have had to wait for a stack; if `is_complete`, all of them. Returns
 * whether any is left. */
bool charges_settle(struct capture *capture, int64_t time, bool is_complete);

/* Drops those. It needs no capture_enter. */
void charges_forget(void);

/* Any thread. The bytes in use. */
size_t charges_memory(void);
