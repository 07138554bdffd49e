/* Tells the user of what a JVM's profiles lack before they reach the backlog. */
#pragma once
#include "cli/client/target.h"
#include "cli/profile/profile.h"

struct agent_warnings {
    struct target *target;
    uint64_t missed; /* Samples that the agent dropped, and that have not been told. */
    int64_t print_at, ask_at;
};

/* With the reply that began the stream. `only` is the view asked for, or NULL. */
void agent_warnings_begin(struct agent_warnings *agent_warnings, struct target *target,
                          const struct view *only, int64_t period);

/* For each period's profile. */
void agent_warnings_count(struct agent_warnings *agent_warnings, const struct profile *profile);

/* Tells what is due, or with `is_last` all. The agent is asked for its warnings if it `answers`. */
void agent_warnings_print(struct agent_warnings *agent_warnings, bool answers, bool is_last);
