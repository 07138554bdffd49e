/* Loads the agent into a running JVM. */
#pragma once
#include "cli/attach/mappings.h"

/* Call readiness_await first. On success the agent's socket is open; a new agent is idle, and one
 * that was loaded already goes on unchanged. Leaves no file of ours behind, even if the user
 * interrupts. */
bool load_agent(struct process *process, const struct mappings *mappings, struct error *err);
