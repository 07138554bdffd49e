/* Prints the status in an agent's latest reply on standard output. */
#pragma once
#include "cli/client/target.h"

/* The whole status. These two also take a target with no agent, whose `socket` is -1. */
void status_print_text(const struct target *target);
bool status_print_json(const struct target *target, struct error *err);

/* After start, set or stop: `what` was done, a summary of the recording, and any new warnings. */
void status_print_outcome(struct target *target, const char *what);
