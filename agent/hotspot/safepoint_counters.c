#include "agent/hotspot/safepoint_counters.h"

#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "common/units.h"
#include <stdatomic.h>

/* Every thread takes some microseconds to stop, which does not make it late. */
#define LEAST_LATENESS MILLISECOND

enum { FIRST_JAVA_WITH_WAIT_BARRIER = 13 };

typedef const _Atomic int64_t *counter;

static _Atomic counter count, reaching, stopped, between;

/* The count that the next safepoint brings, or 0; and `reaching` until its threads have stopped.
 * Both only grow, so two threads can raise them without a lock. */
static struct { _Atomic int64_t count, reaching, since; } next;

bool safepoint_counters_load(void) {
    if (!count) {
        reaching = (counter)perf_counters_find("sun.rt.safepointSyncTime");
        stopped = (counter)perf_counters_find("sun.rt.safepointTime");
        between = (counter)perf_counters_find("sun.rt.applicationTime");
        if (reaching && stopped && between)
            count = (counter)perf_counters_find("sun.rt.safepoints");
    }
    return count != NULL;
}

/* Against the order of the VM thread's writes, so that no total is ahead of those that precede it.
 */
struct safepoint_totals safepoint_counters_read(void) {
    struct safepoint_totals totals;
    totals.stopped = *stopped;
    totals.reaching = *reaching;
    totals.between = *between;
    totals.count = *count;
    return totals;
}

bool safepoint_counters_overlap(void) { return vm.java_version < FIRST_JAVA_WITH_WAIT_BARRIER; }

bool safepoint_counters_arrivals_look_late(void) {
    return vm.java_version < FIRST_JAVA_WITH_WAIT_BARRIER;
}

static void raise_to(_Atomic int64_t *value, int64_t least) {
    int64_t seen = *value;
    while (seen < least && !atomic_compare_exchange_weak(value, &seen, least)) {
    }
}

void safepoint_counters_expect_next(struct safepoint_totals totals, int64_t time) {
    raise_to(&next.since, time);
    raise_to(&next.reaching, totals.reaching);
    raise_to(&next.count, totals.count + 1);
}

void safepoint_counters_forget(void) { next.count = next.reaching = next.since = 0; }

bool safepoint_counters_would_await(uintptr_t thread) {
    unsigned state = java_thread_state(thread);
    return state >= THREAD_IN_VM && state < THREAD_BLOCKED;
}

uint32_t safepoint_counters_pending(int64_t time) {
    int64_t expected = next.count;
    bool is_pending = expected && *count == expected && *reaching == next.reaching &&
                      time - next.since >= LEAST_LATENESS;
    return is_pending ? (uint32_t)expected : 0;
}

uint32_t safepoint_counters_awaits(uintptr_t thread, int64_t time) {
    uint32_t number = thread ? safepoint_counters_pending(time) : 0;
    return number && safepoint_counters_would_await(thread) ? number : 0;
}
