/* Fetches the current call counts and counters of a running JVM. Neither function loads the agent.
 */
#pragma once
#include "cli/client/target.h"
#include "cli/formats/text/counter_list.h"
#include "cli/profile/profile.h"

/* Adds the agent's counts for its option `calls` to the profile. */
bool fetch_calls(struct target *target, struct profile *profile, struct error *err);

/* Fills the list from the JVM's hsperfdata file, or from its agent where the file does not suffice.
 * With `is_by_thread`, lists each thread's part of the application's counters. */
bool fetch_counters(struct target *target, struct counter_list *list, bool is_by_thread,
                    struct error *err);
