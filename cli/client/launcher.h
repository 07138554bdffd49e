/* Runs a command so that every JVM it starts loads the agent, through JAVA_TOOL_OPTIONS, and
 * records into a temporary folder. Then converts those recordings to one result. */
#pragma once
#include "cli/client/agent_options.h"
#include "cli/formats/convert.h"

/* `command` ends with NULL, and `conversion` comes from convert_prepare. Adds `file` to the
 * options. Returns the command's exit status, unless that is 0 and the tool fails. Leaves the
 * signals that end the tool blocked. */
enum exit_status launcher_run(char **command, struct agent_options *options,
                              struct conversion *conversion, struct error *err);
