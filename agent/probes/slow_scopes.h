/* The option `slow`: records the scopes of both APIs, and the calls that `latency` times, that last
 * longer than a threshold. */
#pragma once
#include "agent/model/context.h"

/* The shortest slow scope, or 0 while scopes are not timed. */
extern _Atomic int64_t slow_scopes_threshold;

/* Any thread. Sets the threshold for the scopes of both APIs; with 0 they are not timed. */
void slow_scopes_set_threshold(int64_t nanos);

/* Records a slow scope that the calling thread has just left, if there is a recording. Of
 * nested scopes that end together, it records what the thread's budget allows. */
void slow_scopes_end(const struct context *context, int64_t start, int64_t nanos);

/* The same for a call of the timed method with that number, if it was slow. The sample has the
 * thread's current context, and its `number` is the method's plus one. */
void slow_scopes_end_call(uint32_t number, int64_t nanos);
