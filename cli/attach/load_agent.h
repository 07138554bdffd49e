/* Loads the agent into a running JVM. */
#pragma once
#include "cli/attach/mappings.h"

/* For a JVM that readiness_await has passed. On success the agent is idle, or goes on as it was,
 * and its socket is open. Leaves no file of ours behind, also if the user interrupts. */
bool load_agent(struct process *process, const struct mappings *mappings, struct error *err);
