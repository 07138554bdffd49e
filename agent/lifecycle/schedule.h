/* The writer thread's periodic work: emptying the queue, polling the sources, flushing, serving
 * readers, and ending the subscriptions whose time is up. */
#pragma once
#include "agent/lifecycle/subscriptions.h"

/* All zeros is a new one. */
struct schedule {
    int64_t last_catch_up, next_catch_up;
};

/* Removes the subscriptions whose duration is over or whose tool has hung up. Returns false instead
 * if none would be left. */
bool schedule_remove_ended(struct subscriptions *all);

/* Does what is due, and returns when to call both functions again. */
int64_t schedule_run_due(struct schedule *schedule, struct subscriptions *all);
