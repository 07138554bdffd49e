/* Finds the site of a stack, and what the thread was doing there. */
#pragma once
#include "cli/analysis/stack.h"

/* Whether the JVM holds the thread, as at a safepoint, whatever call it is in or returning from. */
static inline bool sites_is_held_by_jvm(struct row_key key) {
    return key.state == STATE_OTHER && key.activity == ACTIVITY_WAITING;
}

/* Adds the site to the analysis if it is new. Fills in all of the result but its purpose. */
struct row_facts sites_describe(struct analysis *analysis, const struct stack *stack,
                                struct row_key key);
