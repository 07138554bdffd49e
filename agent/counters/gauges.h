/* Reads the gauges. That runs the application's code, which may hang, so it is done on a worker
 * thread that can be abandoned and replaced. Any thread, never a signal handler. */
#pragma once
#include "agent/counters/metrics.h"

/* If `read` is NULL, `data` is the address of the value. */
struct gauge_source {
    int64_t (*read)(void *data);
    void *data;
};

/* For gauges of C code. Opening fails if the gauge is already open. Closing waits for a read that
 * is under way, and the source is unused afterwards. */
bool gauges_open(struct metric *gauge, struct gauge_source source);
void gauges_close(struct metric *gauge);

/* Has all gauges read, and waits up to 50 ms for that. Outside a recording, the worker then ends.
 */
void gauges_read(void);

/* Tells the worker to end, and waits up to 50 ms for that. */
void gauges_stop(void);
