/* The finding for each deadlock that the agent has reported. Unlike a rule, it rests on no samples,
 * so it needs no least time. */
#pragma once
#include "cli/analysis/findings/rule.h"
#include "cli/profile/locks.h"

/* Fills in up to `most` findings, and returns how many. */
size_t deadlock_find(struct context *context, struct finding *findings, size_t most);

/* Whether the row is the wait of a deadlocked thread, which needs no finding of its own. */
bool deadlock_explains(const struct context *context, size_t row);

/* The thread at that position of the finding's cycle; NULL if the recording lacks it. */
const struct deadlocked_thread *deadlock_member(const struct profile *profile,
                                                const struct finding *finding, uint32_t position);

/* Where the thread waits. Its method is NO_METHOD if the stack has no Java frame. */
struct path_step deadlock_place(const struct analysis *analysis,
                                const struct deadlocked_thread *thread);
