/* CPU timers for the owners of locks that the recording samples too seldom, or not at all. Like the
 * recording's own, they signal a thread only while it runs. One thread at a time, which has the
 * private descriptor table. */
#pragma once
#include "agent/capture/capture.h"
#include "common/units.h"

#define OWNER_TIMER_PERIOD (4 * MILLISECOND)

/* Signal-safe. Whether the recording's own samples of the thread are enough. */
bool owner_timers_is_sampled(const struct capture *capture, const struct thread *thread);

/* Makes sure that the thread's stacks reach capture_observe for some seconds. Returns whether they
 * did already. */
bool owner_timers_cover(struct capture *capture, const struct thread *thread, int64_t time);

/* Deletes the timers that have not been asked for lately. Returns whether any is left. */
bool owner_timers_expire(const struct capture *capture, int64_t time);

void owner_timers_delete_all(void);
