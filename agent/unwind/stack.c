#include "agent/unwind/stack.h"

#include "agent/arch/frame_link.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/scope.h"
#include "agent/symbols/modules.h"

enum { FRAMES_TO_CHECK = 4 };

bool stack_read_interpreted(const struct stack *stack, struct position at, uintptr_t *method,
                            int *bci) {
    uintptr_t slot = at.fp + (vm.java_version == 8 ? ARCH_BYTECODE_SLOT_JDK8 : ARCH_BYTECODE_SLOT);
    if (!stack_holds(stack, at.fp) || slot < at.sp)
        return false;
    uintptr_t bytecode = safe_fetch(slot);
    *method = safe_fetch(at.fp + ARCH_METHOD_SLOT);
    if (*method < SAFE_FETCH_LOWEST_ADDRESS)
        return false;
    *bci = method_bci(*method, bytecode);
    /* Native methods have no bytecode. JDK 8 reuses the slot during collections and OSR. */
    return *bci >= 0 || method_is_valid(*method);
}

bool stack_read_entry(const struct stack *stack, struct position at, struct position *anchor) {
    if (!stack_holds(stack, at.fp) || at.fp < at.sp)
        return false;
    uintptr_t wrapper = safe_fetch(at.fp + ARCH_CALL_WRAPPER_SLOT);
    if (!stack_holds(stack, wrapper) || wrapper < at.fp)
        return false;
    *anchor = java_thread_anchor(wrapper + vm.wrapper_anchor);
    return !anchor->sp || (stack_holds(stack, anchor->sp) && anchor->sp > wrapper);
}

struct position stack_unwind_sized(struct position at, uintptr_t frame_size) {
    return frame_link_caller(at.sp + frame_size);
}

struct position stack_unwind_linked(struct position at) {
    return frame_link_caller(at.fp + ARCH_FRAME_TOP);
}

struct position stack_unwind_interpreted(struct position at) {
    struct position caller = stack_unwind_linked(at);
    caller.sp =
        /* The caller's sp from before the callee's locals were added. */
        safe_fetch(at.fp + ARCH_SENDER_SP_SLOT);
    return caller;
}

bool stack_can_return_to(const struct blob *blob, uintptr_t pc) {
    return pc > blob->start && pc <= blob->end &&
           (arch_follows_call(pc) || scope_is_recorded(blob, pc));
}

bool stack_is_plausible(const struct stack *stack, struct position at) {
    for (int checked = 0; checked < FRAMES_TO_CHECK; checked++) {
        struct blob blob;
        struct module module;
        uintptr_t method;
        int bci;
        if (!stack_holds(stack, at.sp))
            return false;
        if (code_is_entry(at.pc))
            return stack_read_entry(stack, at, &at);
        if (!code_find(at.pc, &blob))
            return checked == 0 && modules_find(at.pc, &module) && arch_follows_call(at.pc);
        if (continuation_is_stub(&blob))
            return true;
        if (blob.kind == BLOB_INTERPRETER) {
            /* The interpreter also calls out before it has built a frame, or without one. */
            if (!stack_read_interpreted(stack, at, &method, &bci))
                return checked == 0 && arch_follows_call(at.pc);
            at = stack_unwind_interpreted(at);
            continue;
        }
        if (!stack_can_return_to(
                &blob, blob.kind == BLOB_STUB ? at.pc : code_original_pc(&blob, at.pc, at.sp)))
            return false;
        if (!blob.frame_size)
            return true;
        at = stack_unwind_sized(at, blob.frame_size);
    }
    return true;
}
