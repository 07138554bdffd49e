/* Tells the user of what a JVM's profiles lack before they reach the backlog. */
#pragma once
#include "cli/live/target.h"
#include "cli/profile/profile.h"

struct notices {
    struct target *target;
    uint64_t missed; /* Samples that the agent dropped, and that have not been told. */
    int64_t tell_at, ask_at;
};

/* With the reply that began the stream. `only` is the view asked for, or NULL. */
void notices_begin(struct notices *notices, struct target *target, const struct view *only,
                   int64_t period);

/* For each period's profile. */
void notices_count(struct notices *notices, const struct profile *profile);

/* Tells what is due, or with `is_last` all. The agent is asked for its warnings if it `answers`. */
void notices_tell(struct notices *notices, bool answers, bool is_last);
