/* The JVM's PerfData: copies of it, and the application's and the agent's counters in it. */
#pragma once
#include "common/buffer.h"

/* Any thread. Replaces *copy with the JVM's PerfData memory, or with nothing if there is none. */
void publish_copy(struct buffer *copy);

/* One thread at a time; it makes no call into the JVM. Writes the latest values, and adds the
 * entries that are lacking. While the application is busy adding its own, it leaves that to a later
 * call. */
void publish_all(void);
