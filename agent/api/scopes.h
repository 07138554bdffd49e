/* What the scopes of both APIs share: the calling thread's identity, and the `slow` option. */
#pragma once
#include "agent/capture/context.h"

/* The shortest slow scope, or 0 while scopes are not timed. */
extern _Atomic int64_t scopes_slow_nanos;

/* The calling thread's, without a system call after the first. */
pid_t scopes_tid(void);

/* What context_read takes for the calling thread. 0 if no recording has yet seen it in Java. */
int64_t scopes_number(void);

/* Records a slow scope that the calling thread has just left, if there is a recording. Of
 * nested scopes that end together, it records what the thread's budget allows. */
void scopes_end_slow(const struct context *context, int64_t start, int64_t nanos);
