/* `sampler run`: every JVM that a command starts loads the agent through JAVA_TOOL_OPTIONS, and
 * records into a folder of ours. */
#pragma once
#include "cli/command.h"

/* Returns the command's exit status, unless that is 0 and the tool fails. */
enum status run_run(const struct request *request, struct error *err);
