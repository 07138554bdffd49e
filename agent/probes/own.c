#include "agent/probes/own.h"

#include "agent/api/scopes.h"
#include "agent/capture/capture.h"
#include "agent/clock/now.h"
#include "agent/health.h"
#include "common/hash.h"
#include <stdlib.h>
#include <string.h>

static struct sample *copy_of(const struct sample *event, const struct walk_result *stack,
                              const char *class_name) {
    struct sample *copy = malloc(own_copy_size(stack->count, class_name));
    if (!copy) {
        health_add(HEALTH_droppedMemory, 1);
        return NULL;
    }
    *copy = *event;
    copy->frame_count = stack->count;
    memcpy(copy->frames, stack->frames, stack->count * sizeof *stack->frames);
    stpcpy((char *)sample_class_name(copy), class_name);
    return copy;
}

bool own_submit(struct sample event, const char *class_name, struct sample **copy) {
    struct capture *capture = capture_enter();
    struct thread *thread = capture ? threads_find(scopes_tid()) : NULL;
    bool is_wanted = thread && thread->is_selected && thread->java_thread;
    struct capture_walker *claim = is_wanted ? capture_claim_walker(capture) : NULL;
    bool is_queued = false;
    if (claim) {
        struct walk_result stack = walk_callers(claim->walker, thread->java_thread);
        event.thread = threads_index(thread);
        event.context = capture_context(thread, stack.mounted.id);
        is_queued = capture_submit_event(capture, &event, &stack, class_name);
        if (copy)
            *copy = copy_of(&event, &stack, class_name);
        capture_release_walker(claim);
    }
    capture_leave();
    return is_queued;
}

double own_draw(void) {
    static _Thread_local uint64_t state;
    state = state ? state + 1 : hash_word((uint64_t)now(), (uintptr_t)&state);
    return (double)(hash_word(hash_word(0, state), 0) >> 11) * 0x1p-53;
}
