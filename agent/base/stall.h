/* Decides how long to wait for a thread that calls into the JVM. Any such call blocks while the JVM
 * is at a safepoint, which may be for ever, but real work can take seconds too. The thread's CPU
 * clock tells the two apart. Any thread, never a signal handler. */
#pragma once
#include "common/units.h"
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* After sleeping this long in one call, a thread counts as stalled. */
#define STALL_THRESHOLD (400 * MILLISECOND)

/* How often a waiting thread should call stall_duration. */
#define STALL_POLL_INTERVAL (25 * MILLISECOND)

struct wait_limit {
    int64_t stall; /* Give up once the thread has been stalled this long. */
    int socket;    /* Also give up once this socket's peer hangs up. In the private table, or -1. */
};

/* Watches one thread. It starts as all zeros but for `tid`, which may also be set later. */
struct stall_detector {
    pid_t tid;
    int64_t cpu, since;
};

/* Polls the thread. Returns for how long it has slept, or 0 if it is not stalled. */
int64_t stall_duration(struct stall_detector *detector);

/* Whether to give up on a thread, given the result of stall_duration. */
bool wait_limit_is_reached(struct wait_limit limit, int64_t stalled_for);

/* Whether the socket's peer has hung up. */
bool wait_limit_is_cancelled(struct wait_limit limit);
