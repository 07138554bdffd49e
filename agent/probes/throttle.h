/* Gives each thread a budget (budget.h) for each source of the events that it reports of itself.
 * On that thread, never in a signal handler. */
#pragma once
#include <stdint.h>

enum throttle_source { THROTTLE_ALLOCATIONS, THROTTLE_LOCKS, THROTTLE_SCOPES, THROTTLE_SOURCES };

/* Before the work of recording an event. Returns how many like events it is to stand for, or 0 if
 * it is to be left out, which Health counts. `unit` is the option's value, in the unit of `weight`,
 * and `time` is a reading of now() from just before. */
int64_t throttle_admit(enum throttle_source source, int64_t unit, int64_t weight, int64_t time);

/* After that work, with the same `time`. Adds its cost to Health's probeTime. */
void throttle_charge(enum throttle_source source, int64_t time);
