/* How long to wait for a thread that calls into the JVM. Any such call waits while the JVM is at a
 * safepoint, which may be for ever; but honest work can take seconds too. The CPU clock tells them
 * apart. */
#pragma once
#include "common/units.h"
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* After sleeping this long in one call, a thread counts as stalled. */
#define STALL_THRESHOLD (400 * MILLISECOND)

/* How often a waiter looks. */
#define STALL_POLL_INTERVAL (25 * MILLISECOND)

struct wait_limit {
    int64_t stall; /* Give up once the thread has slept this long. */
    int socket;    /* Or once this one's peer has hung up. It is in the private table, or -1. */
};

/* What has been seen of one thread. It starts as all zeros but `tid`, which may be set later. */
struct stall_detector {
    pid_t tid;
    int64_t cpu, since;
};

/* Looks again. Returns for how long the thread has slept, or 0 if it is not stalled. */
int64_t stall_duration(struct stall_detector *progress);

/* Whether to give up on a thread that has been stalled for that long. */
bool wait_limit_is_reached(struct wait_limit patience, int64_t stalled_for);

/* Whether the peer has hung up. */
bool wait_limit_is_cancelled(struct wait_limit patience);
