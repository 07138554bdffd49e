/* `sampler status`: an agent's reply, for people or as JSON. */
#pragma once
#include "cli/live/target.h"

enum status status_run(const struct request *request, struct error *err);

/* The few lines on the latest recording that every command's reply has. */
void status_print_summary(const struct target *target);
