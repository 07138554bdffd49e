#include "agent/sampling/blocked_location.h"

#include "agent/base/clock.h"
#include "agent/base/proc_task.h"
#include "agent/capture/capture.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_handle.h"
#include "agent/sampling/io_probe.h"
#include <stdatomic.h>

/* Why a thread is blocked inside the JVM. Its innermost Java frame tells parking from sleeping. */
static enum thread_state waiting_state(uintptr_t java_thread, const struct walk_result *walk) {
    if (java_thread_wants_monitor(java_thread)) /* Also after an Object.wait that has timed out. */
        return STATE_MONITOR;
    if (java_thread_is_in_wait(java_thread))
        return STATE_OBJECT_WAIT;
    unsigned innermost = frame_innermost_java(walk->frames, walk->count);
    if (innermost == walk->count)
        return STATE_OTHER;
    struct method_names names = method_names(method_handle_resolve_frame(walk->frames[innermost]));
    if (names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.name, "park"))
        return STATE_PARKED;
    if (names.modifiers & METHOD_NATIVE && method_symbol_starts_with(names.name, "sleep"))
        return STATE_SLEEPING;
    return STATE_OTHER;
}

struct blocked_location blocked_location_find(struct walker *walker, const struct options *options,
                                              const struct thread *thread, uintptr_t java_thread,
                                              int64_t cpu, bool was_busy) {
    /* The reads below count if `cpu` still holds after them, so none may come before that did. */
    atomic_thread_fence(memory_order_acquire);
    unsigned jvm_state = java_thread_state(java_thread);
    bool seems_to_run = jvm_state == THREAD_IN_JAVA || jvm_state == THREAD_IN_VM;
    bool has_last_frame = java_thread_anchor(java_thread + vm.thread_anchor).sp != 0;
    bool is_native = jvm_state == THREAD_IN_NATIVE && has_last_frame;
    struct blocked_location found = {.state = is_native ? STATE_IN_NATIVE : STATE_OTHER};
    bool needs_stack = options->wait || blocked_location_interval(options, found.state);
    /* In a native method, the JVM's state does not tell running from blocked. Only /proc does. */
    if ((!needs_stack && !is_native) || (was_busy && seems_to_run)) {
        found.kind = seems_to_run ? FOUND_RUNNING : FOUND_BLOCKED;
        return found;
    }
    struct position at;
    struct system_call call;
    found.lacks_leaf = !proc_task_read_blocked(thread->tid, &at, &call);
    if (found.lacks_leaf && (!options->wait || now_cpu(thread->tid) != cpu))
        return found;
    found.kind = !found.lacks_leaf || jvm_state == THREAD_BLOCKED ? FOUND_BLOCKED : FOUND_RUNNABLE;
    if (!needs_stack)
        return found;
    found.has_stack = !found.lacks_leaf || (jvm_state != THREAD_IN_JAVA && has_last_frame);
    if (found.has_stack) {
        found.stack = walk_blocked(walker, java_thread, at);
        walk_note_system_call(walker, call.number);
    } else {
        found.kind = FOUND_PREEMPTED;
    }
    if (found.has_stack && jvm_state == THREAD_BLOCKED)
        found.state = waiting_state(java_thread, &found.stack);
    found.context = capture_context(thread, found.stack.mounted.id);
    struct io_probe probe;
    bool is_in_call = is_native && !found.lacks_leaf && options->native;
    if (is_in_call)
        io_probe_begin(&probe, thread->tid, &call, options->targets);
    /* A system call is no barrier. This one pairs with the scheduler's, as in walk_blocked. */
    atomic_thread_fence(memory_order_acquire);
    if (now_cpu(thread->tid) != cpu)
        return (struct blocked_location){.kind = FOUND_RUNNING};
    if (is_in_call)
        found.io = io_probe_finish(&probe);
    return found;
}
