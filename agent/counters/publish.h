/* Publishes the application's and the agent's counters in the JVM's PerfData, where jstat reads
 * them, and makes copies of that memory. */
#pragma once
#include "common/buffer.h"

/* Any thread. Replaces *copy with the JVM's PerfData memory, or with nothing if there is none. */
void publish_copy(struct buffer *copy);

/* One thread at a time; makes no call into the JVM. Writes the latest values, and adds the entries
 * that are missing. While the application is busy adding entries of its own, ours are left to a
 * later call. */
void publish_all(void);
