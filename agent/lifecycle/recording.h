/* The life of a recording: from options to running timers, and back to nothing. Any thread. A call
 * that fails has changed nothing.
 *
 * Sampling starts, changes and stops even while the JVM is stuck. Only the probes need its answer:
 * a call that switches one waits for that as long as its patience lasts, and holds up no other. */
#pragma once
#include "agent/lifecycle/recorder.h"

/* For a caller that cannot be interrupted. */
#define RECORDING_API_TIMEOUT ((struct wait_limit){25 * SECOND, -1})

/* A recording with an owner begins even if the patience runs out, and its probes follow. */
bool recording_start(const struct recording_plan *plan, struct error *err);

/* Applies options to the recording that is under way. */
bool recording_change(const char *text, struct wait_limit patience, struct error *err);

/* Ends the recording, and waits a bounded time for its file to be written. */
bool recording_stop(struct wait_limit patience, struct error *err);

/* The same if there is one, for when the JVM exits. None can start afterwards. */
void recording_shut_down(void);
