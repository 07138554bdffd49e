/* The thread that watches the process for new threads and libraries. It never waits for the JVM
 * or the disk. */
#pragma once
#include "agent/capture/capture.h"
#include "common/error.h"

bool watcher_start(struct capture *capture, struct error *err);

/* Returns once it has ended. Does nothing if it was not started. */
void watcher_stop(void);
