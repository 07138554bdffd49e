#include "agent/probes/slow_scopes.h"

#include "agent/base/clock.h"
#include "agent/capture/capture.h"
#include "agent/capture/current_thread.h"
#include "agent/counters/java_clients.h"
#include "agent/hotspot/continuation.h"
#include "agent/probes/throttle.h"

/* Scopes whose ends are within 1/THRESHOLD_DIVISOR of the threshold count as ending together. */
enum { THRESHOLD_DIVISOR = 16 };

_Atomic int64_t slow_scopes_threshold;

void slow_scopes_set_threshold(int64_t nanos) {
    slow_scopes_threshold = nanos;
    java_clients_set_slow(nanos);
}

/* The tool finds the samples of a slow scope by its thread and its time, so a scope that covers new
 * time is never throttled. Such scopes cannot come fast: for each, time has to pass or another
 * virtual thread has to be mounted. Only nested scopes that begin and end together can, and those
 * are throttled. */
static void submit(struct capture *capture, const struct thread *thread, struct sample event,
                   int64_t threshold) {
    static _Thread_local struct { int64_t mounted, start, end; } last;
    struct walk_result no_stack = {0};
    continuation_read_current(thread->java_thread, &no_stack.mounted);
    if (event.number)
        event.context = capture_context(thread, no_stack.mounted.id);
    int64_t end = event.time + event.span;
    bool is_repeat = no_stack.mounted.id == last.mounted &&
                     end - last.end < threshold / THRESHOLD_DIVISOR &&
                     last.start - event.time < threshold / THRESHOLD_DIVISOR;
    event.weight = event.span;
    if (is_repeat)
        event.weight *= throttle_admit(SOURCE_slow, threshold, event.span, end);
    if (!event.weight)
        return;
    capture_submit_event(capture, &event, &no_stack, NULL);
    if (is_repeat)
        throttle_charge(SOURCE_slow, end);
    last.mounted = no_stack.mounted.id;
    last.start = event.time;
    last.end = end;
}

static void end_scope(struct sample event) {
    struct capture *capture = capture_enter();
    const struct thread *thread = capture ? threads_find(current_thread_tid()) : NULL;
    int64_t threshold = slow_scopes_threshold;
    if (thread && thread->is_selected && threshold) {
        event.source = SOURCE_slow;
        event.thread = threads_index(thread);
        submit(capture, thread, event, threshold);
    }
    capture_leave();
}

void slow_scopes_end(const struct context *context, int64_t start, int64_t nanos) {
    end_scope((struct sample){.time = start, .span = nanos, .context = *context});
}

void slow_scopes_end_call(uint32_t number, int64_t nanos) {
    int64_t threshold = slow_scopes_threshold;
    if (threshold && nanos >= threshold)
        end_scope((struct sample){.time = now() - nanos, .span = nanos, .number = number + 1});
}
