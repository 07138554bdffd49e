#include "agent/api/scopes.h"

#include "agent/capture/capture.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "agent/probes/throttle.h"
#include <sys/syscall.h>
#include <unistd.h>

enum { PARTS = 16 /* Of the shortest slow scope. */ };

_Atomic int64_t scopes_slow_nanos;

static _Thread_local struct {
    pid_t tid;
    uintptr_t java_thread;
    int64_t number;
} self;

pid_t scopes_tid(void) { return self.tid ? self.tid : (self.tid = (pid_t)syscall(SYS_gettid)); }

int64_t scopes_number(void) {
    if (!self.java_thread || self.java_thread != java_thread_current()) {
        const struct thread *thread = capture_enter() ? threads_find(scopes_tid()) : NULL;
        self.java_thread = thread && thread->object ? thread->java_thread : 0;
        self.number = self.java_thread ? thread->number : 0;
        capture_leave();
    }
    struct virtual_thread mounted;
    mounted.id = 0;
    continuation_read_own(self.java_thread, &mounted);
    return mounted.id ? mounted.id : self.number;
}

/* The tool finds the samples of slow scopes by their threads and times, so a scope that adds to
 * those is never left out. Such scopes cannot come fast: for each, time has to pass or another
 * virtual thread has to be mounted. Only nested ones can, which end together. */
static void submit(struct capture *capture, const struct thread *thread, struct sample event,
                   int64_t least) {
    static _Thread_local struct { int64_t mounted, start, end; } last;
    struct walk_result no_stack = {0};
    continuation_read_own(thread->java_thread, &no_stack.mounted);
    int64_t end = event.time + event.span;
    bool is_repeat = no_stack.mounted.id == last.mounted && end - last.end < least / PARTS &&
                     last.start - event.time < least / PARTS;
    event.weight = event.span;
    if (is_repeat)
        event.weight *= throttle_admit(THROTTLE_SCOPES, least, event.span, end);
    if (!event.weight)
        return;
    capture_submit_event(capture, &event, &no_stack, NULL);
    if (is_repeat)
        throttle_charge(THROTTLE_SCOPES, end);
    last.mounted = no_stack.mounted.id;
    last.start = event.time;
    last.end = end;
}

void scopes_end_slow(const struct context *context, int64_t start, int64_t nanos) {
    struct capture *capture = capture_enter();
    const struct thread *thread = capture ? threads_find(scopes_tid()) : NULL;
    int64_t least = scopes_slow_nanos;
    if (thread && thread->is_selected && least)
        submit(capture, thread,
               (struct sample){.kind = SAMPLE_SPAN,
                               .time = start,
                               .span = nanos,
                               .thread = threads_index(thread),
                               .context = *context},
               least);
    capture_leave();
}
