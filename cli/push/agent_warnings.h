/* Warns of what a JVM's profiles lack on the agent's side: dropped samples, and sources that are
 * off. */
#pragma once
#include "cli/client/target.h"
#include "cli/profile/profile.h"

struct agent_warnings {
    struct target *target;
    uint64_t missed; /* Samples that the agent dropped, not yet reported. */
    int64_t print_at, ask_at;
};

/* Call it while target->reply is the reply that began the stream. `only` is the value of --view, or
 * NULL. */
void agent_warnings_begin(struct agent_warnings *agent_warnings, struct target *target,
                          const struct view *only, int64_t period);

/* Call it with each period's profile. */
void agent_warnings_count(struct agent_warnings *agent_warnings, const struct profile *profile);

/* Prints the warnings that are due, or all of them if `is_last`. If the agent still `answers`, also
 * fetches and prints its own warnings. */
void agent_warnings_print(struct agent_warnings *agent_warnings, bool answers, bool is_last);
