/* How a command comes by samples: it subscribes to the agent, beside any other consumers. */
#pragma once
#include "cli/client/agent_options.h"
#include "cli/client/chunk_stream.h"
#include "cli/client/target.h"

/* What a command that was given no options asks for. With a duration, it always gets all of that.
 */
enum subscription_kind {
    /* The settings of the JVM's own recording, or else the command's defaults. */
    SUBSCRIBE_UNTIL_ENDED,
    /* The same, but it ends when that recording does. */
    SUBSCRIBE_UNTIL_STOP,
    /* As the one before, but it takes any consumer's settings, and is refused if there is none. */
    SUBSCRIBE_TO_EXISTING,
};

/* Loads the agent if need be, subscribes under the name `command`, and has `stream` receive the
 * chunks. The target's reply then describes this subscription. */
bool subscription_start(struct target *target, const char *command, enum subscription_kind kind,
                        const struct agent_options *agent_options, struct chunk_stream *stream,
                        struct error *err);

/* Right after subscription_start: whether it samples as the JVM's own recording does. */
bool subscription_is_following(const struct target *target);

/* Asks the agent how many samples this process's subscription has had. Returns false if it does not
 * say. */
bool subscription_poll_samples(struct target *target, uint64_t *samples);

/* As target_run, with `stream` open while `work` runs. */
enum exit_status subscription_run(struct chunk_stream *stream, const char *jvm, target_work *work,
                                  void *context, struct error *err);
