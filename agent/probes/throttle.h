/* Gives each thread a budget (budget.h) for each source of events that it records itself. Called on
 * that thread, never in a signal handler. */
#pragma once
#include "agent/model/source_table.h"
#include <stdbool.h>
#include <stdint.h>

/* Any thread. While a source is on only as an optional one, its budgets are a twentieth as large.
 */
void throttle_set_optional(enum source_id source, bool optional);
bool throttle_is_optional(enum source_id source);

/* Call this before recording an event. Returns the number of similar events that it is to
 * represent, or 0 if it is to be left out, which Health counts as `thinned`. `unit` is the option's
 * value, in the same unit as `weight`, and `time` is a fresh reading of now(). */
int64_t throttle_admit(enum source_id source, int64_t unit, int64_t weight, int64_t time);

/* Call this after recording the event, with the same `time`. Charges the time since then to the
 * budget and to Health's probeTime. */
void throttle_charge(enum source_id source, int64_t time);
