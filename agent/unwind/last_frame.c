#include "agent/unwind/last_frame.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/scope.h"
#include "agent/unwind/stack.h"

/* A collection can run during a callback. JDK 8 then keeps the index itself in the frame, in place
 * of the bytecode pointer. */
static bool read_interpreted(const struct stack *stack, struct position at, uintptr_t *method,
                             int *bci) {
    if (!stack_read_interpreted(stack, at, method, bci))
        return false;
    if (*bci < 0 && vm.java_version == 8 && !(method_names(*method).modifiers & METHOD_NATIVE)) {
        uintptr_t slot = safe_fetch(at.fp + ARCH_BYTECODE_SLOT_JDK8);
        *bci = slot <= UINT16_MAX ? (int)slot : method_bci(*method, slot);
    }
    return *bci >= 0;
}

bool last_frame_read(uintptr_t thread, uintptr_t *method, int *bci) {
    struct stack stack = {java_thread_stack_low(thread), java_thread_stack_high(thread), thread};
    struct position at = java_thread_anchor(thread + vm.thread_anchor);
    struct blob blob;
    if (!at.sp || !code_find(at.pc, &blob))
        return false;
    if (blob.kind == BLOB_INTERPRETER)
        return read_interpreted(&stack, at, method, bci);
    /* Compiled code calls the JVM through a stub. */
    if (blob.kind == BLOB_STUB && blob.frame_size) {
        at = stack_unwind_sized(at, blob.frame_size);
        if (!code_find(at.pc, &blob))
            return false;
    }
    if (blob.kind != BLOB_METHOD)
        return false;
    struct scope scope = scope_at(&blob, code_original_pc(&blob, at.pc, at.sp) - 1);
    return scope_next(&scope, method, bci);
}
