/* The thread that watches the process for blocked threads, new threads and new libraries. It never
 * waits for the JVM or the disk. */
#pragma once
#include "agent/capture/capture.h"
#include "common/error.h"

bool poller_start(struct capture *capture, struct error *err);

/* In between, the caller has the accounts of blocked threads to itself, and may change the options.
 */
void poller_pause(void);
void poller_resume(void);

/* While it is paused. Has it walk every blocked thread again, at the intervals that now hold. */
void poller_reconfigure(void);

/* Returns once it has ended. Does nothing if it was not started. */
void poller_stop(void);

/* Closes the accounts of retired threads, and passes their entries on to the writer. The watcher
 * does this itself while it runs. */
void poller_release_retired(void);
