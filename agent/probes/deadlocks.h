/* Finds cycles of threads that wait for one another's locks with no time limit. For one thread at a
 * time, under the conditions of wait_graph.h. */
#pragma once
#include "agent/capture/capture.h"
#include "common/buffer.h"

/* Queues a sample for each thread of each cycle. `queues` is from wait_graph_list. If the search
 * has taken `cpu_limit`, it ends, and the next one goes on from there. */
void deadlocks_report(struct capture *capture, const struct buffer *queues, int64_t cpu_limit);
