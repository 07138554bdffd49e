/* Counts a wait for a lock once, although the agent can record it in several parts. */
#pragma once
#include "cli/profile/sample.h"

/* Call it before sample_add for each part, with the parts of one thread in their order. Takes the
 * count from a part whose wait has been counted. `start` is the part's start and `waited_before`
 * the time since the wait's, as the event gives them. `unmounted` is the id of a virtual
 * thread that has no carrier, or 0. */
void lock_waits_count_once(struct profile *profile, struct sample *sample, uint32_t jvm,
                           uint64_t unmounted, uint64_t start, uint64_t waited_before);
