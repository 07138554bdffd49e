#include "agent/unwind/walk.h"

#include "agent/base/fault_guard.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/unwind/walker.h"
#include <stdatomic.h>

enum {
    /* The extent of the stack around sp, for a thread whose real bounds are unknown. */
    ASSUMED_STACK_BELOW = 1 << 20,
    ASSUMED_STACK_ABOVE = 1 << 30,
    /* Some steps add no frame: over the call stub, and to a frame anchor. */
    STEPS_PER_FRAME = 3,
};

static unsigned capacity_for(unsigned depth) { return depth + MAX_INLINED + 1; }

size_t walker_size(unsigned depth) {
    unsigned capacity = capacity_for(depth);
    return sizeof(struct walker) + capacity * sizeof(uint64_t) + java_frames_size(capacity);
}

struct walker *walker_init(void *memory, unsigned depth) {
    struct walker *walker = memory;
    walker->depth = depth;
    walker->frames = (struct frames){(uint64_t *)(walker + 1), 0, capacity_for(depth)};
    walker->java_frames_memory = walker->frames.words + walker->frames.capacity;
    return walker;
}

enum vm_tag walk_tag(uintptr_t pc, uintptr_t thread) {
    struct blob blob;
    if (code_find(pc, &blob)) {
        if (blob.kind == BLOB_METHOD)
            return code_is_c1(&blob) ? VM_C1 : VM_C2;
        if (blob.kind == BLOB_INTERPRETER)
            return VM_INTERPRETER;
        /* The JVM's C++ calls stubs too, to copy arrays or flush the instruction cache. */
        if (blob.kind == BLOB_NATIVE_METHOD ||
            (thread && java_thread_state(thread) == THREAD_IN_JAVA))
            return VM_STUB;
    }
    if (thread)
        return java_thread_state(thread) == THREAD_IN_NATIVE ? VM_NATIVE : VM_RUNTIME;
    return java_thread_current() ? VM_RUNTIME : VM_NATIVE;
}

static void begin(struct walker *walker, uintptr_t thread, struct position at) {
    fault_guard_install();
    walker->stack =
        (struct stack){at.sp - ASSUMED_STACK_BELOW, at.sp + ASSUMED_STACK_ABOVE, thread};
    walker->anchor.sp = 0;
    if (thread) {
        walker->stack.low = java_thread_stack_low(thread);
        walker->stack.high = java_thread_stack_high(thread);
        walker->anchor = java_thread_anchor(thread + vm.thread_anchor);
    }
    walker->at = at;
    walker->module.high = 0;
    walker->frames.count = walker->java_root = 0;
    walker->yield.pc = 0;
    walker->checked_deopt = walker->ended = false;
    walker->result = (struct walk_result){.frames = walker->frames.words, .flaw = MARKER_NONE};
    walker->java = java_frames_begin(walker->java_frames_memory, &walker->frames);
}

static struct walk_result finish(struct walker *walker, const ucontext_t *context) {
    struct frames *frames = &walker->frames;
    walker->context = context;
    for (unsigned steps = frames->capacity * STEPS_PER_FRAME; !walker->ended; steps--) {
        if (steps == 0)
            walker_add_marker(walker, MARKER_JAVA);
        if (steps == 0 || frames->count == frames->capacity ||
            (frames->count > walker->depth && !walker->java_root))
            break;
        walker_step(walker);
    }
    walker->result.method = java_frames_finish(walker->java, walker->stack.thread, context);
    walker->result.has_new_method = java_frames_has_new_method(walker->java);
    /* A stub that passes an exception up can seem to return past all Java frames. */
    if (walker->result.method == HEALTH_walkedNative && walker->result.flaw == MARKER_NONE &&
        walker->result.vm_tag == VM_STUB && !walker->java_root &&
        java_thread_state(walker->stack.thread) == THREAD_IN_JAVA)
        walker_add_marker(walker, MARKER_STUB);
    /* Drop the frames with which the JVM starts a thread: they are the same in every stack. */
    if (walker->java_root)
        frames->count = walker->java_root;
    if (frames->count > walker->depth) {
        frames->count = walker->depth;
        walker_add_marker(walker, MARKER_TRUNCATED);
    }
    walker->result.count = frames->count;
    continuation_read_mounted(walker->stack.thread, &walker->result.mounted);
    return walker->result;
}

struct walk_result walk_interrupted(struct walker *walker, uintptr_t thread,
                                    const ucontext_t *context) {
    struct position at = arch_position(context);
    begin(walker, thread, at);
    for (unsigned i = 0; i < ARCH_REGISTERS; i++)
        walker->emulation.registers[i] = arch_register(context, i);
    walker->has_registers = true;
    walker->pc_kind = PC_INTERRUPTED;
    walker->result.vm_tag = walk_tag(at.pc, thread);
    return finish(walker, context);
}

struct walk_result walk_blocked(struct walker *walker, uintptr_t thread, struct position at) {
    begin(walker, thread, at);
    walker_move(walker, at, PC_INTERRUPTED);
    if (!at.pc)
        walker_give_up(walker, MARKER_NATIVE);
    struct walk_result result = finish(walker, NULL);
    result.vm_tag = walk_tag(at.pc, thread);
    /* Finishes the reads of the stack before the caller checks that the thread has not run. Pairs
     * with the scheduler's barrier, which comes before a thread that wakes can change its stack. */
    atomic_thread_fence(memory_order_acquire);
    result.method = HEALTH_walkedFromOutside;
    return result;
}

void walk_note_system_call(struct walker *walker, long call) {
    if (walker->frames.count)
        walker->frames.words[0] = frame_with_system_call(walker->frames.words[0], call);
}

struct walk_result walk_callers(struct walker *walker, uintptr_t thread) {
    begin(walker, thread, (struct position){0});
    walker->ended = !walker->anchor.sp;
    walker_move_to_anchor(walker);
    struct walk_result result = finish(walker, NULL);
    for (; result.count > 1 && frame_kind(*result.frames) == KIND_STUB; result.count--)
        result.frames++;
    return result;
}
