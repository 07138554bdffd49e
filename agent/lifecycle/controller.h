/* The owner of the JVM's recording, through which the entry points, the control socket and the APIs
 * act on it. Any thread. A call that fails has changed nothing.
 *
 * Sampling starts, changes and stops even while the JVM is stuck. Only the sources that run in the
 * JVM need its answer: a call that switches one waits for that within its limit, and holds up no
 * other call. */
#pragma once
#include "agent/base/stall.h"
#include "agent/lifecycle/consumer.h"

/* For a caller that cannot be interrupted. */
#define CONTROLLER_API_LIMIT ((struct wait_limit){25 * SECOND, -1})

/* Adds a consumer, and starts a recording if there is none. A tool is served even if the JVM does
 * not answer within the limit; its sources in the JVM then start later. */
bool controller_subscribe(const struct consumer *consumer, struct wait_limit limit,
                          struct error *err);

/* These four apply to the JVM's own recording, or else to the only consumer. */

/* `text` holds the options to change. */
bool controller_change(const char *text, struct wait_limit limit, struct error *err);

/* Waits a bounded time for the file to be whole. */
bool controller_stop(struct wait_limit limit, struct error *err);

/* As recording_dump and recording_save. */
bool controller_dump(int socket, int64_t last, struct error *err);
bool controller_save(const char *path, bool *has_ring, struct error *err);

/* Ends every subscription, as the JVM is exiting. None can be added afterwards. */
void controller_shut_down(void);
