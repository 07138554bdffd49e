#include "agent/api/scopes.h"

#include "agent/capture/capture.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include <sys/syscall.h>
#include <unistd.h>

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
        self.java_thread = thread ? thread->java_thread : 0;
        self.number = self.java_thread ? thread->number : 0;
        capture_leave();
    }
    struct virtual_thread mounted;
    mounted.id = 0;
    continuation_read_mounted(self.java_thread, &mounted);
    return mounted.id ? mounted.id : self.number;
}

void scopes_end_slow(const struct context *context, int64_t start, int64_t nanos) {
    struct capture *capture = capture_enter();
    const struct thread *thread = capture ? threads_find(scopes_tid()) : NULL;
    if (thread && thread->is_selected) {
        struct walk_result no_stack = {0};
        continuation_read_mounted(thread->java_thread, &no_stack.mounted);
        capture_submit_event(capture,
                             &(struct sample){.kind = SAMPLE_SPAN,
                                              .time = start,
                                              .span = nanos,
                                              .thread = threads_index(thread),
                                              .context = *context},
                             &no_stack, NULL);
    }
    capture_leave();
}
