#include "agent/unwind/emulation.h"

#include "agent/arch/frame_link.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/scope.h"
#include "agent/unwind/bare_frames.h"
#include "common/hash.h"

/* Limits on the instructions to emulate. They can be low for compiled methods and the interpreter,
 * whose frames are irregular only in short stretches. */
enum {
    METHOD_STEPS = 256,
    METHOD_STABLE_STEPS = 96,
    THOROUGH_STEPS = 1024,
    INTERPRETER_STEPS = 256,
    ROUTINE_STEPS = 6000,
    ROUTINE_PATHS = 8
};
enum { MAX_STUB_FRAME = 16 * 1024, MAX_ARGUMENT_BYTES = 4096, PUSHED_ARGUMENT_PAIRS = 4 };

static struct emulator *restart(struct emulation *emulation) {
    struct emulator *cpu = &emulation->cpu;
    memcpy(cpu->registers, emulation->registers, sizeof cpu->registers);
    if (!cpu->registers[ARCH_THREAD])
        cpu->registers[ARCH_THREAD] = emulation->stack->thread;
    cpu->registers[ARCH_PC] = emulation->start.pc;
    cpu->registers[ARCH_SP] = emulation->start.sp;
    cpu->registers[ARCH_FP] = emulation->start.fp;
    cpu->stack_low = emulation->stack->low;
    cpu->stack_high = emulation->stack->high;
    cpu->thread_low = emulation->stack->thread;
    cpu->thread_high = cpu->thread_low ? cpu->thread_low + vm.thread_size : 0;
    cpu->store_count = 0;
    cpu->slot = 0;
    cpu->popped = NULL;
    cpu->is_return = false;
    return cpu;
}

static bool is_in_interpreter(uintptr_t pc) {
    struct blob blob;
    return code_find(pc, &blob) && blob.kind == BLOB_INTERPRETER;
}

/* Stores a candidate for the caller in *found, and returns whether it is plausible. */
static bool accept(const struct emulation *emulation, struct position caller,
                   struct position *found) {
    /* Such a caller is found by its fp, and its sp can lie below its callee's. */
    if (ARCH_INTERPRETER_RESERVES_STACK && caller.sp < emulation->start.sp &&
        (code_is_entry(caller.pc) || is_in_interpreter(caller.pc)))
        caller.sp = emulation->start.sp;
    *found = caller;
    return caller.sp >= emulation->start.sp && stack_is_plausible(emulation->stack, caller);
}

static bool is_outside(const struct blob *blob, uintptr_t pc) {
    return pc < blob->start || pc >= blob->end;
}

/* Finds the caller of code that has jumped to another function, or to an exception handler. */
static bool accept_after_jump(const struct emulation *emulation, const struct blob *blob,
                              enum step step, struct position *found) {
    const struct emulator *cpu = &emulation->cpu;
    struct position tail = emulator_tail_caller(cpu), thrower = emulator_position(cpu);
    thrower.pc = cpu->registers[ARCH_THROWING_PC];
    /* A stub that passes on an exception pops its return address before it jumps. The top of the
     * stack is then a slot of the caller's frame, which can hold a stale return address with
     * plausible frames behind it. */
    uintptr_t popped = emulator_load(cpu, thrower.sp + ARCH_RETURN_SLOT);
    if (cpu->is_return ||
        (blob && blob->frame_size && code_contains(popped) && popped == cpu->registers[ARCH_PC]))
        return accept(emulation, thrower, found);
    if (popped == thrower.pc && tail.pc != thrower.pc && blob && blob->kind == BLOB_STUB &&
        accept(emulation, thrower, found))
        return true;
    /* An adapter puts arguments between the return address and the caller's frame. When it enters
     * the interpreter, a register holds the caller's sp; when it leaves, the interpreted caller
     * needs no exact sp. In other code (on the way to a compiled method, in C, or in a stub with a
     * frame) that register is left over from a previous call. */
    bool may_be_adapted =
        blob && !blob->frame_size && step != STEP_JUMP && (uintptr_t)cpu->slot != vm.method_entry;
    struct position adapted = {tail.pc, cpu->registers[arch_sender_sp_register(vm.java_version)],
                               tail.fp};
    struct blob caller;
    if (may_be_adapted && adapted.sp - tail.sp <= MAX_ARGUMENT_BYTES &&
        code_find(tail.pc, &caller) &&
        scope_is_recorded(&caller, code_original_pc(&caller, tail.pc, adapted.sp)) &&
        accept(emulation, adapted, found))
        return true;
    if (tail.sp < emulation->start.sp)
        tail.sp = emulation->start.sp;
    return accept(emulation, tail, found) || accept(emulation, thrower, found);
}

/* A return that was emulated all the way is no guess. So it is accepted even if the caller's frame
 * looks wrong, as it does while the caller has extra words pushed. */
static bool accept_return(const struct emulation *emulation, struct position *found) {
    struct position caller = emulator_position(&emulation->cpu);
    return accept(emulation, caller, found) ||
           (caller.sp >= emulation->start.sp + ARCH_CALL_PUSH && code_contains(caller.pc) &&
            arch_follows_call(caller.pc));
}

/* The interpreter keeps last_sp at 0 while a frame is the newest. That tells the frame from an
 * older one, whose fp compiled code has merely left in the register. */
static bool is_newest_interpreted(const struct stack *stack, struct position at) {
    uintptr_t method;
    int bci;
    return stack_read_interpreted(stack, at, &method, &bci) &&
           !safe_fetch(at.fp + ARCH_LAST_SP_SLOT) && !emulator_is_linking(at);
}

enum emulation_outcome emulation_interpreter(struct emulation *emulation, const struct blob *blob,
                                             struct position *found) {
    *found = emulation->start;
    if (is_newest_interpreted(emulation->stack, emulation->start))
        return FOUND_FRAME;

    struct emulator *cpu = restart(emulation);
    enum step step = STEP_PLAIN;
    for (int i = 0; i < INTERPRETER_STEPS && step != STEP_STUCK; i++) {
        step = emulator_step(cpu);
        uintptr_t fp = cpu->registers[ARCH_FP];
        enum prologue_stage stage = emulator_interpreter_prologue(cpu, emulation->start);
        if (stage == PROLOGUE_JUST_LINKED) {
            struct position caller = emulator_linked_caller(cpu, fp + ARCH_FRAME_TOP);
            caller.sp = emulator_load(cpu, fp + ARCH_SENDER_SP_SLOT);
            /* A method handle's linker pops its last argument after the caller has saved sp. */
            if (caller.sp + sizeof(uintptr_t) == emulation->start.sp)
                caller.sp = emulation->start.sp;
            return accept(emulation, caller, found) ? FOUND_CALLER : FOUND_NOTHING;
        }
        if (stage == PROLOGUE_PAST_LINKING && fp == emulation->start.fp &&
            stack_holds(emulation->stack, fp) && fp > emulation->start.sp)
            return accept(emulation, stack_unwind_interpreted(emulation->start), found)
                       ? FOUND_CALLER
                       : FOUND_NOTHING;
        if (stage == PROLOGUE_NONE && stack_holds(emulation->stack, fp) &&
            !emulator_load(cpu, fp + ARCH_LAST_SP_SLOT))
            return FOUND_FRAME; /* A callee has just returned to this frame. */

        /* The interpreter returns by a jump, too. */
        if (step == STEP_RETURN || step == STEP_JUMP_COMPUTED ||
            is_outside(blob, cpu->registers[ARCH_PC]))
            return accept_return(emulation, found) ||
                           accept_after_jump(emulation, blob, step, found)
                       ? FOUND_CALLER
                       : FOUND_NOTHING;
    }
    return FOUND_NOTHING;
}

/* Whether the call before pc goes to a different method. That exposes a stale return address, left
 * on the stack by a previous call, which could otherwise pass for the caller's. A method that was
 * compiled while it ran (on-stack replacement) was called as an interpreted one, through a stub
 * that lies in its caller's code. */
static bool calls_another_method(uintptr_t pc, const struct blob *blob) {
    struct blob callee;
    uintptr_t target = arch_call_target(pc), method;
    if (!code_find(target, &callee) || callee.kind != BLOB_METHOD)
        return false;
    if (!is_outside(&callee, pc) && arch_read_static_call_stub(target, &method))
        return method && method != code_method(blob);
    return code_method(&callee) != code_method(blob);
}

/* Finds the caller, given the sp that the method has while its frame is complete. The result is
 * FOUND_FRAME if that frame is on the real stack now, and not just in the emulator's stores. */
static enum emulation_outcome unwind_complete_frame(struct emulation *emulation,
                                                    const struct blob *blob, uintptr_t sp,
                                                    struct position *found) {
    uintptr_t top = sp + blob->frame_size;
    struct position caller = emulator_linked_caller(&emulation->cpu, top);
    if (!blob->frame_size || calls_another_method(caller.pc, blob) ||
        !accept(emulation, caller, found))
        return FOUND_NOTHING;
    /* Where a call pushes nothing, a prologue moves sp before it saves the return address. */
    if (sp < emulation->start.sp || caller.fp != safe_fetch(top + ARCH_LINK_SLOT) ||
        (!ARCH_CALL_PUSH && caller.pc != frame_link_pc(top)))
        return FOUND_CALLER;
    *found = (struct position){emulation->start.pc, sp, emulation->start.fp};
    return FOUND_FRAME;
}

/* The emulated method has exited to *found. Prefers FOUND_FRAME if its frame is still complete. */
static enum emulation_outcome after_method_exit(struct emulation *emulation,
                                                const struct blob *blob, struct position *found) {
    struct position caller = *found;
    if (caller.sp - blob->frame_size >= emulation->start.sp &&
        unwind_complete_frame(emulation, blob, caller.sp - blob->frame_size, found) == FOUND_FRAME)
        return FOUND_FRAME;
    *found = caller;
    return FOUND_CALLER;
}

/* Decides a conditional branch. The first time, it takes the way that leads forward, which leaves
 * loops. After that the branch alternates, so that in the end every path is tried. */
static void choose_branch(struct emulation *emulation) {
    uintptr_t *pc = &emulation->cpu.registers[ARCH_PC];
    size_t bit = hash_word(0, *pc) % EMULATION_BRANCH_BITS;
    bool is_repeat = emulation->branches[bit / 8] >> bit % 8 & 1;
    emulation->branches[bit / 8] ^= (uint8_t)(1U << bit % 8);
    if ((emulation->cpu.target > *pc) != is_repeat)
        *pc = emulation->cpu.target;
}

/* As choose_branch, but never into a trap. musl's malloc has a dozen checks in a row, each with a
 * trap of its own, and too few paths are tried to get past them all by chance. */
static void choose_native_branch(struct emulation *emulation) {
    uintptr_t *pc = &emulation->cpu.registers[ARCH_PC], next = *pc;
    choose_branch(emulation);
    if (emulator_flow(*pc).step == STEP_STUCK)
        *pc = *pc == next ? emulation->cpu.target : next;
}

/* A compiled method calls an interpreted one through a short stub at its own end. Whether the start
 * position is in such a stub. */
static bool is_in_own_call(const struct emulation *emulation, const struct blob *blob,
                           struct position caller) {
    return !is_outside(blob, caller.pc) &&
           emulation->start.pc - arch_call_target(caller.pc) < ARCH_METHOD_STUB_BYTES;
}

/* The emulated method has jumped out of its own code, with *found as the apparent caller. */
static enum emulation_outcome after_method_jump(struct emulation *emulation,
                                                const struct blob *blob, struct position *found) {
    /* The handler for deoptimisation pushes its own address, as if the method had called itself. */
    uintptr_t original = code_original_pc(blob, found->pc, found->sp);
    if (original && original != found->pc &&
        emulation->start.pc - found->pc < ARCH_METHOD_STUB_BYTES)
        found->pc = original;
    else if (!is_in_own_call(emulation, blob, *found))
        return after_method_exit(emulation, blob, found);
    found->pc--;
    return FOUND_FRAME;
}

/* The sp of a native wrapper's complete frame. Wrappers keep a frame pointer. */
static uintptr_t wrapper_sp(const struct blob *blob, uintptr_t fp) {
    return fp + ARCH_FRAME_TOP - blob->frame_size;
}

/* Emulates a compiled method until a call with debug information, or a return, shows where its
 * frame is. Failing those, the frame is taken to be complete where sp stays the same for longest,
 * since prologues and pushes around a leaf call are short. A thorough search also takes branches,
 * to get out of a loop that has moved sp. */
static enum emulation_outcome emulate_method(struct emulation *emulation, const struct blob *blob,
                                             bool is_thorough, struct position *found) {
    struct emulator *cpu = restart(emulation);
    uintptr_t sp = emulation->start.sp, stable_sp = sp;
    int steps = is_thorough ? THOROUGH_STEPS : METHOD_STEPS,
        enough = is_thorough ? steps : METHOD_STABLE_STEPS;
    for (int i = 0, stable_steps = 0, longest = 0; i < steps && longest < enough; i++) {
        enum step step = emulator_step(cpu);
        if (step == STEP_BRANCH && is_thorough)
            choose_branch(emulation);
        struct position here = emulator_position(cpu);
        stable_steps = here.sp == sp ? stable_steps + 1 : 0;
        sp = here.sp;
        bool is_switch = step == STEP_JUMP_COMPUTED && blob->frame_size && !code_contains(here.pc);
        bool is_certain = is_switch || (step == STEP_CALL && scope_is_recorded(blob, here.pc));
        if (stable_steps > longest || is_certain) {
            longest = stable_steps;
            stable_sp = sp;
        }
        /* A native wrapper has no debug information for its calls. */
        enum emulation_outcome outcome =
            step == STEP_CALL && blob->kind == BLOB_NATIVE_METHOD
                ? unwind_complete_frame(emulation, blob, wrapper_sp(blob, here.fp), found)
                : FOUND_NOTHING;
        if (outcome)
            return outcome;
        if (step == STEP_RETURN)
            return accept(emulation, here, found) ? after_method_exit(emulation, blob, found)
                                                  : FOUND_NOTHING;
        bool is_leaving = !is_switch && is_outside(blob, here.pc);
        if (is_leaving && accept(emulation, emulator_tail_caller(cpu), found))
            return after_method_jump(emulation, blob, found);
        if (is_leaving || is_certain || step == STEP_STUCK)
            break;
    }
    return unwind_complete_frame(emulation, blob, stable_sp, found);
}

enum emulation_outcome emulation_method(struct emulation *emulation, const struct blob *blob,
                                        struct position *found) {
    /* Try a wrapper's frame as it is first. That of Continuation.doYield must not be emulated, as
     * it goes on to drop its callers' frames. */
    restart(emulation);
    if (blob->kind == BLOB_NATIVE_METHOD &&
        wrapper_sp(blob, emulation->start.fp) == emulation->start.sp &&
        unwind_complete_frame(emulation, blob, emulation->start.sp, found) == FOUND_FRAME)
        return FOUND_FRAME;
    enum emulation_outcome outcome = emulate_method(emulation, blob, false, found);
    if (outcome)
        return outcome;
    memset(emulation->branches, 0, sizeof emulation->branches);
    return emulate_method(emulation, blob, true, found);
}

/* A stub that dispatches an exception overwrites its return address with the handler's address,
 * which follows no call. The emulator cannot compute that address, so this uses the one on the real
 * stack: the throwing call's before the overwrite, and the handler's after it. */
static enum emulation_outcome unwind_exception_dispatch(const struct emulation *emulation,
                                                        const struct blob *stub,
                                                        struct position *found) {
    struct position at = emulator_position(&emulation->cpu), caller;
    struct blob method;
    if (at.sp <= emulation->start.sp || at.sp - emulation->start.sp > stub->frame_size)
        return FOUND_NOTHING;
    *found = (struct position){frame_link_pc(at.sp), at.sp, at.fp};
    if (!code_find(found->pc, &method) || method.kind != BLOB_METHOD || !method.frame_size ||
        !accept(emulation, stack_unwind_sized(at, method.frame_size), &caller))
        return FOUND_NOTHING;
    if (stack_can_return_to(&method, found->pc))
        return FOUND_CALLER;
    return found->pc == at.pc ? FOUND_HANDLER : FOUND_NOTHING;
}

/* C1's stub for an exception from a callee pops the handler's address and jumps there. */
static bool accept_jump_to_handler(const struct emulation *emulation, struct position *found) {
    struct position caller;
    struct blob method;
    *found = emulator_position(&emulation->cpu);
    return found->sp >= emulation->start.sp &&
           emulator_load(&emulation->cpu, found->sp + ARCH_RETURN_SLOT) == found->pc &&
           code_find(found->pc, &method) && method.kind == BLOB_METHOD && method.frame_size &&
           accept(emulation, stack_unwind_sized(*found, method.frame_size), &caller);
}

static enum emulation_outcome emulate_path(struct emulation *emulation, const struct blob *blob,
                                           int *steps_left, struct position *found) {
    struct emulator *cpu = restart(emulation);
    while ((*steps_left)-- > 0) {
        uintptr_t instruction = cpu->registers[ARCH_PC];
        enum step step = emulator_step(cpu);
        struct position here = emulator_position(cpu);
        if (step == STEP_BRANCH)
            (blob ? choose_branch : choose_native_branch)(emulation);
        if (step == STEP_CALL && !blob && bare_frames_never_returns(arch_call_target(here.pc)))
            break;
        if (step == STEP_RETURN && accept_return(emulation, found))
            return FOUND_CALLER;
        if (step == STEP_RETURN && blob)
            return unwind_exception_dispatch(emulation, blob, found);
        if (step == STEP_JUMP && blob && is_outside(blob, here.pc) &&
            accept_after_jump(emulation, blob, step, found))
            return FOUND_CALLER;
        if (step == STEP_JUMP_COMPUTED && blob && blob->frame_size &&
            accept_jump_to_handler(emulation, found))
            return FOUND_HANDLER;
        if (step == STEP_JUMP_COMPUTED &&
            (accept_after_jump(emulation, blob, step, found) || accept_return(emulation, found)))
            return FOUND_CALLER;
        /* In C, a computed jump that is no tail call is a switch, and as a rule a case follows it.
         * If another function does, that returns to the word that was just refused. */
        if (step == STEP_JUMP_COMPUTED && !blob)
            cpu->registers[ARCH_PC] = emulator_flow(instruction).next;
        else if (step == STEP_STUCK || step == STEP_RETURN || step == STEP_JUMP_COMPUTED)
            break;
    }
    return FOUND_NOTHING;
}

/* For a stub that is still building its frame, which is complete by its first call. */
static bool accept_at_first_call(struct emulation *emulation, const struct blob *stub,
                                 struct position *found) {
    struct emulator *cpu = restart(emulation);
    enum step step = STEP_PLAIN;
    for (int i = 0; i < METHOD_STEPS && (step == STEP_PLAIN || step == STEP_JUMP); i++)
        step = emulator_step(cpu);
    uintptr_t sp = cpu->registers[ARCH_SP];
    return step == STEP_CALL && sp < emulation->start.sp &&
           accept(emulation, emulator_linked_caller(cpu, sp + stub->frame_size), found);
}

enum emulation_outcome emulation_routine(struct emulation *emulation, const struct blob *blob,
                                         struct position *found) {
    memset(emulation->branches, 0, sizeof emulation->branches);
    int steps_left = ROUTINE_STEPS;
    for (int path = 0; path < ROUTINE_PATHS; path++) {
        enum emulation_outcome outcome = emulate_path(emulation, blob, &steps_left, found);
        if (outcome) {
            memcpy(emulation->registers, emulation->cpu.registers, sizeof emulation->registers);
            return outcome;
        }
    }
    memset(emulation->registers, 0, sizeof emulation->registers);

    /* The routine is too long to emulate, or never returns. Its frame is then probably complete. */
    struct position at = emulation->start, anchor;
    uintptr_t method;
    int bci;
    if (blob && blob->frame_size &&
        (accept_at_first_call(emulation, blob, found) ||
         accept(emulation, stack_unwind_sized(at, blob->frame_size), found)))
        return FOUND_CALLER;
    bool may_be_linked = (blob || ARCH_NATIVE_LINK_IS_AT_TOP) && at.fp - at.sp < MAX_STUB_FRAME &&
                         stack_holds(emulation->stack, at.fp) &&
                         !stack_read_interpreted(emulation->stack, at, &method, &bci) &&
                         !stack_read_entry(emulation->stack, at, &anchor);
    return may_be_linked && accept(emulation, stack_unwind_linked(at), found) ? FOUND_CALLER
                                                                              : FOUND_NOTHING;
}

static struct emulator *enter_function(struct emulation *emulation, uintptr_t function) {
    struct emulator *cpu = restart(emulation);
    emulator_call(cpu, function);
    return cpu;
}

uintptr_t emulation_frame_pointer(struct emulation *emulation, uintptr_t function) {
    struct emulator *cpu = enter_function(emulation, function);
    memset(emulation->branches, 0, sizeof emulation->branches);
    /* The prologue is over by the first call. If a path returns before that, try another. */
    enum step step = STEP_PLAIN;
    for (int i = 0; i < METHOD_STEPS && (step != STEP_CALL || !cpu->registers[ARCH_FP]) &&
                    cpu->registers[ARCH_PC] != emulation->start.pc;
         i++) {
        step = emulator_step(cpu);
        if (step == STEP_BRANCH)
            choose_branch(emulation);
        if (step == STEP_RETURN || step == STEP_STUCK || step == STEP_JUMP_COMPUTED)
            enter_function(emulation, function);
    }
    uintptr_t size = cpu->registers[ARCH_FP] - cpu->registers[ARCH_SP];
    if (!function || !cpu->registers[ARCH_FP] ||
        size > emulation->stack->high - emulation->start.sp)
        return 0;
    /* The call that the emulator reached, or the one that the frame is really in, may have pushed
     * arguments. So nearby frame sizes are tried too. */
    for (int tried = 0; tried <= 2 * PUSHED_ARGUMENT_PAIRS; tried++) {
        intptr_t pairs = tried % 2 ? (tried + 1) / 2 : -tried / 2;
        struct position frame = {.fp = emulation->start.sp + size +
                                       (uintptr_t)pairs * ARCH_STACK_ALIGNMENT};
        struct position caller = stack_unwind_linked(frame);
        if (frame.fp >= emulation->start.sp && arch_follows_call(caller.pc) &&
            (code_contains(caller.pc) || stack_is_plausible(emulation->stack, caller)))
            return frame.fp;
    }
    return 0;
}
