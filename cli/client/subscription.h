/* How a command comes by samples: from a recording of its own, or the one under way. */
#pragma once
#include "cli/client/agent_options.h"
#include "cli/client/chunk_stream.h"
#include "cli/client/target.h"

/* Loads the agent if need be, and has the feed follow the recording for the settings' duration. One
 * that is under way is not changed: it is refused if the user typed options, and otherwise followed
 * with that `ending`. */
bool subscription_start(struct target *target, const struct agent_options *agent_options,
                        struct chunk_stream *stream, enum stream_end_mode end_mode,
                        struct error *err);

/* As target_run, with `stream` open while `work` runs. */
enum exit_status subscription_run(struct chunk_stream *stream, const char *jvm, target_work *work,
                                  void *context, struct error *err);
