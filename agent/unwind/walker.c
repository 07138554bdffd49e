#include "agent/unwind/walker.h"
#include "agent/unwind/enclosing_loop.h"
#include "agent/unwind/link_register.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/method_code.h"
#include "agent/hotspot/method_handle.h"
#include "agent/hotspot/positions.h"
#include "agent/hotspot/scope.h"

static bool step_over_deoptimisation(struct walker *walker);

void walker_give_up(struct walker *walker, enum marker reason) {
    if (step_over_deoptimisation(walker))
        return;
    if (walker->anchor.sp && walker->anchor.sp >= walker->at.sp &&
        code_contains(walker->anchor.pc)) {
        if (walker->anchor.sp - walker->at.sp > ARCH_ANCHOR_SLACK || reason == MARKER_NATIVE)
            walker_add_marker(walker, MARKER_GAP);
        walker_move_to_anchor(walker);
        return;
    }
    if (!walker->java_root)
        walker_add_marker(walker, reason);
    walker->ended = true;
}

/* Moves a return address back into its call instruction, for looking up debug information. */
static struct position inside_instruction(const struct walker *walker, struct position at) {
    at.pc -= walker->pc_kind != PC_INTERRUPTED;
    return at;
}

static struct emulation *prepare_emulation(struct walker *walker) {
    walker->emulation.stack = &walker->stack;
    walker->emulation.start = walker->at;
    if (!walker->has_registers)
        memset(walker->emulation.registers, 0, sizeof walker->emulation.registers);
    return &walker->emulation;
}

static void step_by_emulation(struct walker *walker, const struct blob *blob, enum marker reason) {
    struct position caller;
    enum emulation_outcome outcome = emulation_routine(prepare_emulation(walker), blob, &caller);
    if (!outcome) {
        walker_give_up(walker, reason);
        return;
    }
    walker_move(walker, caller, outcome == FOUND_HANDLER ? PC_INTERRUPTED : PC_AFTER_CALL);
    walker->has_registers = true;
}

/* A register's value in the present frame, or 0 if unknown. */
static uintptr_t register_value(const struct walker *walker, unsigned number) {
    if (number == ARCH_SP || number == ARCH_FP)
        return number == ARCH_SP ? walker->at.sp : walker->at.fp;
    return walker->has_registers ? walker->emulation.registers[number] : 0;
}

static bool apply_rule(const struct walker *walker, struct unwind_rule rule,
                       struct position *caller) {
    struct position at = walker->at;
    uintptr_t sp = rule.kind == RULE_STEP ? register_value(walker, rule.base) : 0;
    if (!sp)
        return false;
    sp += (uintptr_t)(intptr_t)rule.offset;
    if (rule.indirect && sp >= at.sp - ARCH_RED_ZONE)
        sp = safe_fetch(sp) + rule.addend;
    /* A caller's frame lies higher, except where the agent has switched to a spare stack. */
    if (!sp || (sp < at.sp + ARCH_CALL_PUSH &&
                (walker->module.role != MODULE_AGENT || rule.base != ARCH_FP)))
        return false;
    uintptr_t saved_fp = (rule.fp == FP_SAVED_AT_SP ? sp : at.fp) +
                         (uintptr_t)(intptr_t)rule.fp_words * sizeof(uintptr_t);
    const uintptr_t *registers = walker->has_registers ? walker->emulation.registers : NULL;
    *caller = (struct position){arch_native_return_address(rule.return_place, sp, registers), sp,
                                rule.fp == FP_UNCHANGED ? at.fp : safe_fetch(saved_fp)};
    return caller->pc != 0;
}

static bool step_over_signal_frame(struct walker *walker) {
    uintptr_t *saved = walker->emulation.registers;
    if (!arch_read_signal_frame(walker->at, saved))
        return false;
    walker_move(walker, (struct position){saved[ARCH_PC], saved[ARCH_SP], saved[ARCH_FP]},
                PC_INTERRUPTED);
    walker->has_registers = true;
    return true;
}

static void recover_link_register(struct walker *walker, struct unwind_rule rule) {
    void *stack_top = walker->spare_stack + RULE_STACK_SIZE;
    uintptr_t leaf = unwind_rule_function_start(&walker->module, walker->at.pc, stack_top);
    uintptr_t caller_sp = walker->at.sp + (uintptr_t)(intptr_t)rule.offset;
    prepare_emulation(walker)->registers[rule.return_place] =
        link_register_recover(leaf, caller_sp, stack_top);
    walker->has_registers = true;
}

static void step_native(struct walker *walker) {
    if (step_over_signal_frame(walker))
        return;
    uintptr_t pc = inside_instruction(walker, walker->at).pc;
    struct module *module = &walker->module;
    if ((pc < module->low || pc >= module->high) && !modules_find(pc, module)) {
        module->high = 0;
        walker->result.has_unknown_code = true;
        walker->java_root = 0;
        walker_add_marker(walker, MARKER_UNKNOWN);
        step_by_emulation(walker, NULL, MARKER_NATIVE);
        return;
    }
    frames_add(&walker->frames, frame_native(module->id, (uint32_t)(pc - module->image.bias)));
    if (module->role == MODULE_OTHER)
        walker->java_root = 0;

    struct unwind_rule rule = unwind_rule_for(module, pc, walker->spare_stack + RULE_STACK_SIZE);
    struct position caller;
    if (rule.kind == RULE_STEP && rule.base == ARCH_FP && !walker->at.fp)
        walker->at.fp = emulation_frame_pointer(
            prepare_emulation(walker),
            unwind_rule_function_start(module, pc, walker->spare_stack + RULE_STACK_SIZE));
    if (rule.kind == RULE_STEP && arch_is_return_in_register(rule.return_place) &&
        rule.base == ARCH_SP && walker->pc_kind == PC_INTERRUPTED && !walker->has_registers)
        recover_link_register(walker, rule);
    if (apply_rule(walker, rule, &caller))
        walker_move(walker, caller, PC_AFTER_CALL);
    else if (rule.kind == RULE_SIGNAL)
        walker_move(walker, arch_interrupted_position(walker->at.sp), PC_INTERRUPTED);
    else if (rule.kind != RULE_ROOT)
        step_by_emulation(walker, NULL, MARKER_NATIVE);
    else if (walker->anchor.sp)
        walker_give_up(walker, MARKER_NATIVE);
    else
        walker->ended = true;
}

static void step_entry(struct walker *walker) {
    if (!stack_read_entry(&walker->stack, walker->at, &walker->anchor)) {
        walker->anchor.sp = 0;
        walker_give_up(walker, MARKER_JAVA);
        return;
    }
    if (!walker->anchor.sp)
        walker->java_root = walker->frames.count;
    walker_move(walker, stack_unwind_linked(walker->at), PC_AFTER_CALL);
}

static void add_stub(struct walker *walker) {
    frames_add(&walker->frames, frame_make(KIND_STUB, inside_instruction(walker, walker->at).pc));
}

/* Unwind rules restore only sp and fp. This gets the other registers too, by emulating the native
 * frames from the leaf to the walk's position. */
static bool recover_registers(struct walker *walker) {
    enum { MOST_FRAMES = 4 };
    struct emulation *emulation = &walker->emulation;
    struct position at = arch_position(walker->context);
    for (unsigned i = 0; i < ARCH_REGISTERS; i++)
        emulation->registers[i] = arch_register(walker->context, i);
    for (int i = 0; i < MOST_FRAMES && !code_contains(at.pc); i++) {
        emulation->start = at;
        if (emulation_routine(emulation, NULL, &at) != FOUND_CALLER)
            return false;
    }
    walker->has_registers = at.pc == walker->at.pc && at.sp == walker->at.sp;
    return walker->has_registers;
}

static void step_interpreted(struct walker *walker, const struct blob *blob) {
    struct position found = walker->at;
    enum emulation_outcome outcome =
        walker->pc_kind == PC_WALKABLE
            ? FOUND_FRAME
            : emulation_interpreter(prepare_emulation(walker), blob, &found);
    /* Where a call pushes nothing, the entries of Math's functions have no frame. They keep their
     * return address in a register while they call C. */
    if (!outcome && !ARCH_CALL_PUSH && walker->context && !walker->has_registers &&
        recover_registers(walker))
        outcome = emulation_interpreter(prepare_emulation(walker), blob, &found);
    uintptr_t method;
    int bci;
    if (outcome == FOUND_FRAME && stack_read_interpreted(&walker->stack, found, &method, &bci)) {
        /* The frame's copy of the bytecode pointer is updated only at calls. */
        int live_bci = method_bci(method, register_value(walker, ARCH_BYTECODE_POINTER));
        java_frames_add_interpreted(walker->java, found, method, live_bci >= 0 ? live_bci : bci);
        walker_move(walker, stack_unwind_interpreted(found), PC_WALKABLE);
        return;
    }
    method = walker->pc_kind == PC_INTERRUPTED ? register_value(walker, ARCH_CALLEE) : 0;
    if (outcome == FOUND_CALLER && method && !stack_holds(&walker->stack, method) &&
        method_is_valid(method))
        java_frames_add_partial(walker->java, KIND_INTERPRETED, method);
    else if (walker->frames.count == 0)
        add_stub(walker);
    if (outcome == FOUND_CALLER)
        walker_move(walker, found, PC_AFTER_CALL);
    else
        walker_give_up(walker, MARKER_JAVA);
}

/* The nearest position could be that of any inlined method, so only the compiled one is named. */
static void add_without_position(struct walker *walker, const struct blob *blob) {
    uintptr_t method = code_method(blob);
    positions_note_miss(blob);
    if (method_code_has_call(method))
        frames_add(&walker->frames, frame_or_inlined(method_handle_find_or_alias(method)));
    java_frames_add_partial(walker->java, code_is_c1(blob) ? KIND_C1 : KIND_C2, method);
}

/* The same for the leaf, but the calls that lead to a loop around it are known. */
static void add_leaf_without_position(struct walker *walker, const struct blob *blob,
                                      uintptr_t pc) {
    uintptr_t poll = enclosing_loop_find(&walker->attributions, blob, pc), method;
    struct scope scope = poll ? scope_at(blob, poll) : (struct scope){0};
    int bci;
    if (!scope_next(&scope, &method, &bci)) {
        add_without_position(walker, blob);
        return;
    }
    positions_note_miss(blob);
    if (method_code_has_call(method))
        frames_add(&walker->frames, frame_or_inlined(method_handle_find_or_alias(method)));
    java_frames_add_partial(walker->java, KIND_INLINED, method);
    java_frames_add_outer(walker->java, blob, poll, 1);
}

static void add_compiled(struct walker *walker, const struct blob *blob, struct position at) {
    if (positions_is_unknown(blob, at.pc))
        add_without_position(walker, blob);
    else if (!java_frames_add_cached(walker->java, blob, at))
        java_frames_add_compiled(walker->java, blob, at);
}

/* For a complete frame that is at no safepoint, so that its position must be inferred. */
static void add_between_safepoints(struct walker *walker, const struct blob *blob,
                                   struct position at) {
    if (walker->frames.count == 0 && at.pc == walker->at.pc && walker->pc_kind == PC_INTERRUPTED &&
        positions_is_unknown(blob, inside_instruction(walker, at).pc)) {
        add_leaf_without_position(walker, blob, at.pc);
        return;
    }
    if (blob->kind != BLOB_METHOD || at.pc != walker->at.pc ||
        positions_is_unknown(blob, inside_instruction(walker, at).pc)) {
        add_compiled(walker, blob, inside_instruction(walker, at));
        return;
    }
    struct attribution found = walker->frames.count == 0
                                   ? attribution_of_interrupt(&walker->attributions, blob, at.pc)
                                   : attribution_of_resume(blob, at.pc);
    if (!found.pc)
        java_frames_add_partial(walker->java, code_is_c1(blob) ? KIND_C1 : KIND_C2,
                                code_method(blob));
    else if (found.doubtful)
        java_frames_add_outer(walker->java, blob, found.pc, found.doubtful);
    else
        add_compiled(walker, blob, (struct position){found.pc, at.sp, at.fp});
}

/* Continuation.doYield ends by removing the carrier's frame of enterSpecial, and returning in its
 * place. Whether the frame has got that far. */
static bool has_yielded(struct walker *walker, const struct blob *blob, struct position caller) {
    struct position entry = {0};
    if (!continuation_is_yield(code_method(blob)))
        return false;
    continuation_entry(walker->stack.thread, &walker->emulation.cpu, &entry);
    return caller.sp > entry.sp;
}

static void step_compiled(struct walker *walker, const struct blob *blob) {
    struct position at = walker->at;
    if (walker->pc_kind != PC_INTERRUPTED)
        at.pc = code_original_pc(blob, at.pc, at.sp);
    if (walker->pc_kind == PC_WALKABLE || at.pc != walker->at.pc ||
        (walker->pc_kind == PC_AFTER_CALL && scope_is_recorded(blob, at.pc))) {
        if (!java_frames_add_cached(walker->java, blob, inside_instruction(walker, at))) {
            /* A native wrapper's pc is not checked: its anchor holds an address before the call. */
            if (!blob->frame_size ||
                (blob->kind == BLOB_METHOD && !stack_can_return_to(blob, at.pc))) {
                walker_give_up(walker, MARKER_JAVA);
                return;
            }
            java_frames_add_compiled(walker->java, blob, inside_instruction(walker, at));
        }
        walker_move(walker, stack_unwind_sized(at, blob->frame_size), PC_WALKABLE);
        return;
    }

    enum emulation_outcome outcome = emulation_method(prepare_emulation(walker), blob, &at);
    struct position caller = outcome == FOUND_FRAME ? stack_unwind_sized(at, blob->frame_size) : at;
    bool is_entry = outcome && has_yielded(walker, blob, caller);
    if (outcome == FOUND_FRAME && !is_entry) {
        add_between_safepoints(walker, blob, at);
        walker_move(walker, caller, PC_WALKABLE);
        return;
    }
    java_frames_add_partial(walker->java, code_is_c1(blob) ? KIND_C1 : KIND_C2,
                            is_entry ? continuation_entry_method() : code_method(blob));
    if (outcome)
        walker_move(walker, caller, PC_AFTER_CALL);
    else
        walker_give_up(walker, MARKER_JAVA);
}

/* Adds the callers that are in stack chunks, and moves on to the carrier's frame of enterSpecial.
 * With `may_be_none`, it is no failure if the chunks give no frames. */
static void step_stack_chunks(struct walker *walker, bool may_be_none) {
    struct position entry;
    java_frames_decode_rest(walker->java);
    walker->anchor.sp = 0;
    if (continuation_entry(walker->stack.thread, &walker->emulation.cpu, &entry) &&
        entry.sp >= walker->at.sp &&
        (stack_chunks_add(walker->java, walker->stack.thread, walker->yield, walker->depth) ||
         may_be_none))
        walker_move(walker, entry, PC_WALKABLE);
    else
        walker_give_up(walker, MARKER_VIRTUAL);
}

/* The continuation stubs move frames between the heap and the stack, and halfway the frames are in
 * neither. A frame also returns into one of the stubs, if its callers are still in the heap. */
static void step_continuation(struct walker *walker) {
    bool is_running = walker->pc_kind == PC_INTERRUPTED || arch_follows_call(walker->at.pc);
    if (is_running)
        add_stub(walker);
    step_stack_chunks(walker, is_running);
}

static void step_stub(struct walker *walker, const struct blob *blob) {
    if (continuation_is_stub(blob)) {
        step_continuation(walker);
        return;
    }
    add_stub(walker);
    if (walker->pc_kind == PC_WALKABLE && blob->frame_size) {
        walker_move(walker, stack_unwind_sized(walker->at, blob->frame_size), PC_WALKABLE);
        return;
    }
    if (walker->pc_kind == PC_WALKABLE)
        java_frames_decode_rest(walker->java);
    step_by_emulation(walker, blob, MARKER_STUB);
}

/* If the JVM is deoptimising a frame of this thread, takes that frame and its caller from the JVM's
 * record, and returns true. Checks only once in a walk: on first reaching generated code, or giving
 * up. */
static bool step_over_deoptimisation(struct walker *walker) {
    struct position frame = {0}, caller;
    struct blob blob;
    if (walker->checked_deopt)
        return false;
    walker->checked_deopt = true;
    if (!walker->stack.thread ||
        !java_thread_deoptimising(walker->stack.thread, &frame.pc, &caller))
        return false;
    if (code_contains(walker->at.pc))
        add_stub(walker);
    else
        walker_add_marker(walker, MARKER_GAP);
    java_frames_decode_rest(walker->java);
    walker->anchor.sp = 0;
    if (code_find(frame.pc--, &blob) && blob.kind == BLOB_METHOD &&
        stack_is_plausible(&walker->stack, caller)) {
        add_compiled(walker, &blob, frame);
        walker_move(walker, caller, PC_WALKABLE);
        /* The JVM's record skips callers that are in stack chunks. */
        if (!continuation_is_root(code_method(&blob)) && continuation_is_entry(caller.pc))
            step_stack_chunks(walker, false);
    } else {
        walker_give_up(walker, MARKER_DEOPT);
    }
    return true;
}

void walker_step(struct walker *walker) {
    struct position at = walker->at;
    struct blob blob;
    if (!code_find(at.pc, &blob)) {
        if (walker->pc_kind == PC_WALKABLE || code_contains(at.pc))
            walker_give_up(walker, MARKER_JAVA);
        else
            step_native(walker);
    } else if (step_over_deoptimisation(walker)) {
        return;
    } else if (!stack_holds(&walker->stack, at.sp)) {
        walker_give_up(walker, MARKER_JAVA);
    } else if (walker->pc_kind == PC_AFTER_CALL && walker->anchor.sp - at.sp <= ARCH_ANCHOR_SLACK) {
        walker_move_to_anchor(walker);
    } else if (walker->pc_kind != PC_INTERRUPTED && code_is_entry(at.pc)) {
        step_entry(walker);
    } else if (blob.kind == BLOB_INTERPRETER) {
        step_interpreted(walker, &blob);
    } else if (!features_has(FEATURE_DEOPT) && code_is_deoptimiser(&blob)) {
        walker_give_up(walker, MARKER_DEOPT);
    } else if (blob.kind == BLOB_STUB) {
        step_stub(walker, &blob);
    } else {
        step_compiled(walker, &blob);
        if (blob.kind == BLOB_NATIVE_METHOD && continuation_is_yield(code_method(&blob)))
            walker->yield = (struct yield){walker->at.pc, walker->frames.count};
    }
}
