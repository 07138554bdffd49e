#include "agent/capture/current_thread.h"

#include "agent/base/clock.h"
#include "agent/base/health.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Thread_local struct {
    pid_t tid;
    uintptr_t java_thread;
    int64_t number;
} self;

pid_t current_thread_tid(void) {
    return self.tid ? self.tid : (self.tid = (pid_t)syscall(SYS_gettid));
}

int64_t current_thread_java_id(void) {
    if (!self.java_thread || self.java_thread != java_thread_current()) {
        const struct thread *thread = capture_enter() ? threads_find(current_thread_tid()) : NULL;
        self.java_thread = thread && thread->object ? thread->java_thread : 0;
        self.number = self.java_thread ? thread->number : 0;
        capture_leave();
    }
    struct virtual_thread mounted;
    mounted.id = 0;
    continuation_read_current(self.java_thread, &mounted);
    return mounted.id ? mounted.id : self.number;
}

static struct sample *copy_of(const struct sample *event, const struct walk_result *stack,
                              const char *class_name) {
    struct sample *copy = malloc(current_thread_copy_size(stack->count, class_name));
    if (!copy) {
        health_add(HEALTH_droppedMemory, 1);
        return NULL;
    }
    *copy = *event;
    copy->frame_count = stack->count;
    copy->has_class = true;
    memcpy(copy->frames, stack->frames, stack->count * sizeof *stack->frames);
    stpcpy((char *)sample_class_name(copy), class_name);
    return copy;
}

static bool submit(struct sample event, const char *class_name, struct sample **copy,
                   const void *extra, size_t size) {
    struct capture *capture = capture_enter();
    struct thread *thread = capture ? threads_find(current_thread_tid()) : NULL;
    bool is_wanted = thread && thread->is_selected && thread->java_thread;
    struct capture_walker *slot = is_wanted ? capture_claim_walker(capture) : NULL;
    bool is_queued = false;
    if (slot) {
        struct walk_result stack = walk_callers(slot->walker, thread->java_thread);
        event.thread = threads_index(thread);
        event.context = capture_context(thread, stack.mounted.id);
        is_queued = capture_submit_with_extra(capture, &event, &stack, class_name, extra, size);
        if (copy)
            *copy = copy_of(&event, &stack, class_name);
        capture_release_walker(slot);
    }
    capture_leave();
    return is_queued;
}

bool current_thread_submit(struct sample event, const char *class_name, struct sample **copy) {
    return submit(event, class_name, copy, NULL, 0);
}

bool current_thread_submit_with_extra(struct sample event, const char *class_name,
                                      const void *extra, size_t size) {
    return submit(event, class_name, NULL, extra, size);
}

double current_thread_random(void) {
    static _Thread_local uint64_t state;
    state = state ? state + 1 : hash_word((uint64_t)now(), (uintptr_t)&state);
    return (double)(hash_word(hash_word(0, state), 0) >> 11) * 0x1p-53;
}
