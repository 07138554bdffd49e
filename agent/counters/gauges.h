/* Reads the gauges, which runs the application's code, on a thread that can be left behind. */
#pragma once
#include "agent/counters/metrics.h"

/* With no function, `data` is the address of the value. */
struct gauge_source {
    int64_t (*read)(void *data);
    void *data;
};

/* A gauge of C code. Opening fails if it is open; closing waits for a read that is under way. */
bool gauges_open(struct metric *gauge, struct gauge_source source);
void gauges_close(struct metric *gauge);

/* Has them all read, and waits a little for that. The thread stays only during a recording. */
void gauges_read(void);

/* Lets the thread go, and waits a little for that. */
void gauges_stop(void);
