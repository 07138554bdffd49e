/* Checks the words of a command line that are not flags. */
#pragma once
#include "cli/args/command.h"

/* Fails if the command has too few or too many operands, or a bare time such as `30s`. */
bool operands_check(const struct command *command, const struct args *args, struct error *err);

/* For an operand that may name either a recording or a JVM: sets *is_file if it is a recording.
 * Fails if it names both. */
bool operands_name_recording(const char *word, bool *is_file, struct error *err);
