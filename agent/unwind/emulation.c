#include "agent/unwind/emulation.h"

#include "agent/arch/frame_link.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/scope.h"
#include "common/hash.h"

/* Instructions to follow. A method's or bytecode's frame is irregular only in short stretches. */
enum {
    METHOD_STEPS = 256,
    METHOD_REST = 96,
    THOROUGH_STEPS = 1024,
    INTERPRETER_STEPS = 256,
    ROUTINE_STEPS = 6000,
    ROUTINE_PATHS = 8
};
enum { MAX_STUB_FRAME = 16 * 1024, MAX_ARGUMENT_BYTES = 4096, PUSHED_ARGUMENT_PAIRS = 4 };

static struct emulator *restart(struct lookahead *ahead) {
    struct emulator *cpu = &ahead->cpu;
    memcpy(cpu->registers, ahead->registers, sizeof cpu->registers);
    if (!cpu->registers[ARCH_THREAD])
        cpu->registers[ARCH_THREAD] = ahead->stack->thread;
    cpu->registers[ARCH_PC] = ahead->start.pc;
    cpu->registers[ARCH_SP] = ahead->start.sp;
    cpu->registers[ARCH_FP] = ahead->start.fp;
    cpu->stack_low = ahead->stack->low;
    cpu->stack_high = ahead->stack->high;
    cpu->thread_low = ahead->stack->thread;
    cpu->thread_high = cpu->thread_low ? cpu->thread_low + vm.thread_size : 0;
    cpu->store_count = 0;
    cpu->slot = 0;
    return cpu;
}

static bool accept(const struct lookahead *ahead, struct position caller, struct position *found) {
    *found = caller;
    return caller.sp >= ahead->start.sp && stack_is_credible(ahead->stack, caller);
}

static bool is_outside(const struct blob *blob, uintptr_t pc) {
    return pc < blob->start || pc >= blob->end;
}

/* The code has jumped on to another function, or to the handler of an exception. */
static bool accept_after_jump(const struct lookahead *ahead, const struct blob *blob,
                              enum step step, struct position *found) {
    const struct emulator *cpu = &ahead->cpu;
    struct position tail = emulator_tail_caller(cpu), thrower = emulator_position(cpu);
    thrower.pc = cpu->registers[ARCH_THROWING_PC];
    /* Adapters put arguments between the return address and the caller's frame. On the way into
     * the interpreter, a register has the caller's sp; on the way out, the caller needs none.
     * On the way to compiled code, or out of C or a stub with a frame, what is in that register is
     * left over from an earlier call. */
    bool may_be_adapted =
        blob && !blob->frame_size && step != STEP_JUMP && (uintptr_t)cpu->slot != vm.method_entry;
    struct position adapted = {tail.pc, cpu->registers[ARCH_SENDER_SP], tail.fp};
    struct blob caller;
    if (may_be_adapted && adapted.sp - tail.sp <= MAX_ARGUMENT_BYTES &&
        code_find(tail.pc, &caller) &&
        scope_is_recorded(&caller, code_original_pc(&caller, tail.pc, adapted.sp)) &&
        accept(ahead, adapted, found))
        return true;
    if (tail.sp < ahead->start.sp)
        tail.sp = ahead->start.sp;
    return accept(ahead, tail, found) || accept(ahead, thrower, found);
}

/* A return that was followed all the way is no guess, and its caller may have words pushed. */
static bool accept_return(const struct lookahead *ahead, struct position *found) {
    struct position caller = emulator_position(&ahead->cpu);
    return accept(ahead, caller, found) ||
           (caller.sp >= ahead->start.sp + ARCH_CALL_PUSH && code_contains(caller.pc) &&
            arch_follows_call(caller.pc));
}

/* The interpreter clears last_sp while a frame is the newest. That tells the frame from an older
 * one whose fp compiled code has merely left in the register. */
static bool is_newest_interpreted(const struct stack *stack, struct position at) {
    uintptr_t method;
    int bci;
    return stack_read_interpreted(stack, at, &method, &bci) &&
           !safe_fetch(at.fp + ARCH_LAST_SP_SLOT);
}

enum finding emulation_interpreter(struct lookahead *ahead, const struct blob *blob,
                                   struct position *found) {
    *found = ahead->start;
    if (is_newest_interpreted(ahead->stack, ahead->start))
        return FOUND_FRAME;

    struct emulator *cpu = restart(ahead);
    enum step step = STEP_PLAIN;
    for (int i = 0; i < INTERPRETER_STEPS && step != STEP_STUCK; i++) {
        step = emulator_step(cpu);
        uintptr_t fp = cpu->registers[ARCH_FP];
        enum prologue_stage stage = emulator_interpreter_prologue(cpu);
        bool is_new = fp != ahead->start.fp || ahead->start.sp > fp + ARCH_BYTECODE_SLOT;
        if (is_new && stage == PROLOGUE_JUST_LINKED) {
            struct position caller = emulator_linked_caller(cpu, fp + ARCH_FRAME_TOP);
            caller.sp = emulator_load(cpu, fp + ARCH_SENDER_SP_SLOT);
            return accept(ahead, caller, found) ? FOUND_CALLER : FOUND_NOTHING;
        }
        if (is_new && stage == PROLOGUE_PAST_LINKING && fp == ahead->start.fp &&
            stack_holds(ahead->stack, fp) && fp > ahead->start.sp)
            return accept(ahead, stack_leave_interpreted(ahead->start), found) ? FOUND_CALLER
                                                                               : FOUND_NOTHING;
        if (!is_new && stack_holds(ahead->stack, fp) && !emulator_load(cpu, fp + ARCH_LAST_SP_SLOT))
            return FOUND_FRAME; /* It was just returned to. */

        /* The interpreter returns by a jump, too. */
        if (step == STEP_RETURN || step == STEP_JUMP_COMPUTED ||
            is_outside(blob, cpu->registers[ARCH_PC]))
            return accept_return(ahead, found) || accept_after_jump(ahead, blob, step, found)
                       ? FOUND_CALLER
                       : FOUND_NOTHING;
    }
    return FOUND_NOTHING;
}

/* A return address that an earlier call has left on the stack can pass for the caller's. */
static bool calls_another_method(uintptr_t pc, const struct blob *blob) {
    struct blob callee;
    return code_find(arch_call_target(pc), &callee) && callee.kind == BLOB_METHOD &&
           code_method(&callee) != code_method(blob);
}

/* Given where the method's sp stands when its frame is complete. */
static enum finding settle_method(struct lookahead *ahead, const struct blob *blob, uintptr_t sp,
                                  struct position *found) {
    uintptr_t top = sp + blob->frame_size;
    struct position caller = emulator_linked_caller(&ahead->cpu, top);
    if (!blob->frame_size || calls_another_method(caller.pc, blob) || !accept(ahead, caller, found))
        return FOUND_NOTHING;
    if (sp < ahead->start.sp || caller.fp != safe_fetch(top + ARCH_LINK_SLOT))
        return FOUND_CALLER;
    *found = (struct position){ahead->start.pc, sp, ahead->start.fp};
    return FOUND_FRAME;
}

static enum finding method_has_left(struct lookahead *ahead, const struct blob *blob,
                                    struct position *found) {
    struct position caller = *found;
    if (caller.sp - blob->frame_size >= ahead->start.sp &&
        settle_method(ahead, blob, caller.sp - blob->frame_size, found) == FOUND_FRAME)
        return FOUND_FRAME;
    *found = caller;
    return FOUND_CALLER;
}

/* Each branch goes forward at first, since that skips loops, and then each way in turn. Sooner or
 * later that tries every path. */
static void choose_branch(struct lookahead *ahead) {
    uintptr_t *pc = &ahead->cpu.registers[ARCH_PC];
    size_t bit = hash_word(0, *pc) % LOOKAHEAD_BRANCH_BITS;
    bool is_repeat = ahead->branches[bit / 8] >> bit % 8 & 1;
    ahead->branches[bit / 8] ^= (uint8_t)(1U << bit % 8);
    if ((ahead->cpu.target > *pc) != is_repeat)
        *pc = ahead->cpu.target;
}

/* A call of an interpreted method goes by way of a few instructions at the end of the caller. */
static bool is_in_own_call(const struct lookahead *ahead, const struct blob *blob,
                           struct position caller) {
    return !is_outside(blob, caller.pc) &&
           ahead->start.pc - arch_call_target(caller.pc) < ARCH_METHOD_STUB_BYTES;
}

static enum finding method_has_jumped(struct lookahead *ahead, const struct blob *blob,
                                      struct position *found) {
    /* The handler for deoptimisation pushes its own address, as if the method had called itself. */
    uintptr_t original = code_original_pc(blob, found->pc, found->sp);
    if (original != found->pc && ahead->start.pc - found->pc < ARCH_METHOD_STUB_BYTES)
        found->pc = original;
    else if (!is_in_own_call(ahead, blob, *found))
        return method_has_left(ahead, blob, found);
    found->pc--;
    return FOUND_FRAME;
}

/* Where sp stands in the complete frame of a wrapper, which keeps a frame pointer. */
static uintptr_t wrapper_sp(const struct blob *blob, uintptr_t fp) {
    return fp + ARCH_FRAME_TOP - blob->frame_size;
}

/* A recorded call or a return settles the matter. Failing those, the frame is complete where sp
 * rests longest: prologues and pushes around a leaf call are short. A thorough search also takes
 * branches, to get out of a loop that has moved sp. */
static enum finding follow_method(struct lookahead *ahead, const struct blob *blob,
                                  bool is_thorough, struct position *found) {
    struct emulator *cpu = restart(ahead);
    uintptr_t sp = ahead->start.sp, resting_sp = sp;
    int steps = is_thorough ? THOROUGH_STEPS : METHOD_STEPS,
        enough = is_thorough ? steps : METHOD_REST;
    for (int i = 0, rest = 0, longest = 0; i < steps && longest < enough; i++) {
        enum step step = emulator_step(cpu);
        if (step == STEP_BRANCH && is_thorough)
            choose_branch(ahead);
        struct position here = emulator_position(cpu);
        rest = here.sp == sp ? rest + 1 : 0;
        sp = here.sp;
        bool is_switch = step == STEP_JUMP_COMPUTED && blob->frame_size && !code_contains(here.pc);
        bool is_certain = is_switch || (step == STEP_CALL && scope_is_recorded(blob, here.pc));
        if (rest > longest || is_certain) {
            longest = rest;
            resting_sp = sp;
        }
        /* A wrapper records no calls. */
        enum finding finding = step == STEP_CALL && blob->kind == BLOB_NATIVE_METHOD
                                   ? settle_method(ahead, blob, wrapper_sp(blob, here.fp), found)
                                   : FOUND_NOTHING;
        if (finding)
            return finding;
        if (step == STEP_RETURN)
            return accept(ahead, here, found) ? method_has_left(ahead, blob, found) : FOUND_NOTHING;
        bool is_leaving = !is_switch && is_outside(blob, here.pc);
        if (is_leaving && accept(ahead, emulator_tail_caller(cpu), found))
            return method_has_jumped(ahead, blob, found);
        if (is_leaving || is_certain || step == STEP_STUCK)
            break;
    }
    return settle_method(ahead, blob, resting_sp, found);
}

enum finding emulation_method(struct lookahead *ahead, const struct blob *blob,
                              struct position *found) {
    /* The wrapper of a yield must not be followed, as it goes on to drop its callers' frames. */
    restart(ahead);
    if (blob->kind == BLOB_NATIVE_METHOD && wrapper_sp(blob, ahead->start.fp) == ahead->start.sp &&
        settle_method(ahead, blob, ahead->start.sp, found) == FOUND_FRAME)
        return FOUND_FRAME;
    enum finding finding = follow_method(ahead, blob, false, found);
    if (finding)
        return finding;
    memset(ahead->branches, 0, sizeof ahead->branches);
    return follow_method(ahead, blob, true, found);
}

/* A stub that dispatches an exception overwrites its return address with the handler's, which
 * follows no call. Until it has done so, the address on the stack is true and the emulator's is
 * not. */
static enum finding follow_dispatch(const struct lookahead *ahead, const struct blob *stub,
                                    struct position *found) {
    struct position at = emulator_position(&ahead->cpu), caller;
    struct blob method;
    if (at.sp <= ahead->start.sp || at.sp - ahead->start.sp > stub->frame_size)
        return FOUND_NOTHING;
    *found = (struct position){frame_link_pc(at.sp), at.sp, at.fp};
    if (!code_find(found->pc, &method) || method.kind != BLOB_METHOD || !method.frame_size ||
        !accept(ahead, stack_leave_sized(at, method.frame_size), &caller))
        return FOUND_NOTHING;
    if (stack_can_return_to(&method, found->pc))
        return FOUND_CALLER;
    return found->pc == at.pc ? FOUND_HANDLER : FOUND_NOTHING;
}

static enum finding follow_path(struct lookahead *ahead, const struct blob *blob, int *steps_left,
                                struct position *found) {
    struct emulator *cpu = restart(ahead);
    while ((*steps_left)-- > 0) {
        enum step step = emulator_step(cpu);
        struct position here = emulator_position(cpu);
        if (step == STEP_BRANCH)
            choose_branch(ahead);
        if (step == STEP_RETURN && accept_return(ahead, found))
            return FOUND_CALLER;
        if (step == STEP_RETURN && blob)
            return follow_dispatch(ahead, blob, found);
        if (step == STEP_JUMP && blob && is_outside(blob, here.pc) &&
            accept_after_jump(ahead, blob, step, found))
            return FOUND_CALLER;
        if (step == STEP_JUMP_COMPUTED &&
            (accept_after_jump(ahead, blob, step, found) || accept_return(ahead, found)))
            return FOUND_CALLER;
        if (step == STEP_STUCK || step == STEP_RETURN || step == STEP_JUMP_COMPUTED)
            break;
    }
    return FOUND_NOTHING;
}

enum finding emulation_routine(struct lookahead *ahead, const struct blob *blob,
                               struct position *found) {
    memset(ahead->branches, 0, sizeof ahead->branches);
    int steps_left = ROUTINE_STEPS;
    for (int path = 0; path < ROUTINE_PATHS; path++) {
        enum finding finding = follow_path(ahead, blob, &steps_left, found);
        if (finding) {
            memcpy(ahead->registers, ahead->cpu.registers, sizeof ahead->registers);
            return finding;
        }
    }
    memset(ahead->registers, 0, sizeof ahead->registers);

    /* Too long to follow, or it does not return: its frame is then probably complete. */
    struct position at = ahead->start, anchor;
    uintptr_t method;
    int bci;
    if (blob && blob->frame_size && accept(ahead, stack_leave_sized(at, blob->frame_size), found))
        return FOUND_CALLER;
    bool may_be_linked = at.fp - at.sp < MAX_STUB_FRAME && stack_holds(ahead->stack, at.fp) &&
                         !stack_read_interpreted(ahead->stack, at, &method, &bci) &&
                         !stack_read_entry(ahead->stack, at, &anchor);
    return may_be_linked && accept(ahead, stack_leave_linked(at), found) ? FOUND_CALLER
                                                                         : FOUND_NOTHING;
}

static struct emulator *enter_function(struct lookahead *ahead, uintptr_t function) {
    struct emulator *cpu = restart(ahead);
    emulator_call(cpu, function);
    return cpu;
}

uintptr_t emulation_frame_pointer(struct lookahead *ahead, uintptr_t function) {
    struct emulator *cpu = enter_function(ahead, function);
    memset(ahead->branches, 0, sizeof ahead->branches);
    /* The frame has its size by the first call. Paths that return before that are tried anew. */
    enum step step = STEP_PLAIN;
    for (int i = 0; i < METHOD_STEPS && (step != STEP_CALL || !cpu->registers[ARCH_FP]) &&
                    cpu->registers[ARCH_PC] != ahead->start.pc;
         i++) {
        step = emulator_step(cpu);
        if (step == STEP_BRANCH)
            choose_branch(ahead);
        if (step == STEP_RETURN || step == STEP_STUCK || step == STEP_JUMP_COMPUTED)
            enter_function(ahead, function);
    }
    uintptr_t size = cpu->registers[ARCH_FP] - cpu->registers[ARCH_SP];
    if (!function || !cpu->registers[ARCH_FP] || size > ahead->stack->high - ahead->start.sp)
        return 0;
    /* This call or that one may have had arguments pushed for it. */
    for (int tried = 0; tried <= 2 * PUSHED_ARGUMENT_PAIRS; tried++) {
        intptr_t pairs = tried % 2 ? (tried + 1) / 2 : -tried / 2;
        struct position frame = {.fp = ahead->start.sp + size +
                                       (uintptr_t)pairs * ARCH_STACK_ALIGNMENT};
        struct position caller = stack_leave_linked(frame);
        if (frame.fp >= ahead->start.sp && arch_follows_call(caller.pc) &&
            (code_contains(caller.pc) || stack_is_credible(ahead->stack, caller)))
            return frame.fp;
    }
    return 0;
}
