/* async-profiler's command lines: the flags -e, -i and -f, and a line that names no command. */
#pragma once
#include "cli/args/command.h"
#include <limits.h>

/* For a line whose first word is no command. Returns the index of the command among the later
 * words, since async-profiler's action can stand anywhere; or `argc` if the line means `record`; or
 * -1 if it is not such a line. */
int aliases_find_command(int argc, char **argv);

/* Memory for what aliases_apply adds. */
struct alias_storage {
    char options[2 * PATH_MAX];
    char **operands; /* The caller frees it. */
};

/* After operands_check. Turns those flags into the agent's options, the view and the output. */
bool aliases_apply(const struct command *command, struct args *args, struct alias_storage *storage,
                   struct error *err);
