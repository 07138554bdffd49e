/* Gets samples for a command: from a new recording of its own, or from the one under way. */
#pragma once
#include "cli/client/agent_options.h"
#include "cli/client/chunk_stream.h"
#include "cli/client/target.h"

/* Loads the agent if necessary, starts a recording, and makes `stream` follow it for the duration
 * in the options. If a recording is under way already, it is left unchanged: the call fails if the
 * user typed options, and otherwise follows that recording with `end_mode`. */
bool subscription_start(struct target *target, const struct agent_options *agent_options,
                        struct chunk_stream *stream, enum stream_end_mode end_mode,
                        struct error *err);

/* As target_run, with `stream` open while `work` runs. */
enum exit_status subscription_run(struct chunk_stream *stream, const char *jvm, target_work *work,
                                  void *context, struct error *err);
