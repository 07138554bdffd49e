/* The man page and the completion script, made from the tables that drive --help. */
#pragma once
#include "cli/args/command.h"
#include <stdio.h>

void manual_print(FILE *out, const struct command *commands);
void completion_print(FILE *out, const struct command *commands);
