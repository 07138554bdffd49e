#include "agent/probes/late_threads.h"

#include "agent/base/clock.h"
#include "agent/base/fault_guard.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/safepoint_counters.h"
#include "agent/sampling/blocked_location.h"
#include <string.h>
#include <sys/syscall.h>

#define POLL_PERIOD (20 * MILLISECOND)

enum { MOST_FOLLOWED = 16 };

struct late_thread {
    pid_t tid;
    uint32_t safepoint;
    int64_t time, cpu;
};

static struct late_thread followed[MOST_FOLLOWED];

static uintptr_t java_thread_at(uint32_t index) {
    const struct thread *thread = threads_at(index);
    return thread->phase == PHASE_LIVE ? thread->java_thread : 0;
}

bool late_threads_exist(void) {
    fault_guard_install();
    for (uint32_t i = 0; i < threads_limit(); i++)
        if (safepoint_counters_would_await(java_thread_at(i)))
            return true;
    return false;
}

static bool may_have_arrived(const struct blocked_location *found) {
    return safepoint_counters_arrivals_look_late() &&
           (found->lacks_leaf || !found->stack.count ||
            (frame_kind(*found->stack.frames) == KIND_SYSTEM_CALL &&
             frame_system_call(*found->stack.frames) == SYS_futex));
}

static void sample_from_outside(struct capture *capture, uint32_t index, struct late_thread before,
                                struct late_thread after) {
    static const struct options with_stacks = {.wait = 1};
    int64_t off_cpu = after.time - before.time - (after.cpu - before.cpu);
    struct capture_walker *slot = off_cpu > 0 ? capture_claim_walker(capture) : NULL;
    if (!slot)
        return;
    struct blocked_location found = blocked_location_find(
        slot->walker, &with_stacks, threads_at(index), java_thread_at(index), after.cpu, false);
    if (found.has_stack && found.kind != FOUND_RUNNING && !may_have_arrived(&found)) {
        threads_at(index)->late_at = after.time;
        capture_submit_event(capture,
                             &(struct sample){.source = SOURCE_safepoint,
                                              .context = found.context,
                                              .time = before.time,
                                              .weight = off_cpu,
                                              .thread = index,
                                              .number = after.safepoint},
                             &found.stack, NULL);
    }
    capture_release_walker(slot);
}

void late_threads_poll(int64_t time) {
    static int64_t last_poll;
    if (time - last_poll < POLL_PERIOD)
        return;
    last_poll = time;
    struct late_thread found[MOST_FOLLOWED] = {0};
    struct capture *capture = capture_enter();
    if (capture && safepoint_counters_pending(time)) {
        fault_guard_install();
        for (uint32_t i = 0, count = 0; i < threads_limit() && count < MOST_FOLLOWED; i++) {
            uint32_t safepoint = safepoint_counters_awaits(java_thread_at(i), time);
            pid_t tid = threads_at(i)->tid;
            if (!safepoint || !threads_at(i)->is_selected)
                continue;
            found[count] = (struct late_thread){tid, safepoint, time, now_cpu(tid)};
            for (const struct late_thread *old = followed; old < followed + MOST_FOLLOWED; old++)
                if (old->tid == tid && old->safepoint == safepoint)
                    sample_from_outside(capture, i, *old, found[count]);
            count++;
        }
    }
    capture_leave();
    memcpy(followed, found, sizeof found);
}
