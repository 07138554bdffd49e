#include "agent/unwind/walk.h"

#include "agent/arch/safe_fetch.h"
#include "agent/base/fault_guard.h"
#include "agent/hotspot/continuation.h"
#include "agent/hotspot/java_thread.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/method.h"
#include "agent/hotspot/scope.h"
#include "agent/unwind/emulation.h"
#include "agent/unwind/java_frames.h"
#include "agent/unwind/stack_chunks.h"
#include "agent/unwind/unwind_rule.h"
#include <stdatomic.h>

enum {
    /* The extent of the stack around sp, for a thread whose real bounds are unknown. */
    ASSUMED_STACK_BELOW = 1 << 20,
    ASSUMED_STACK_ABOVE = 1 << 30,
    /* Some steps add no frame: over the call stub, and to a frame anchor. */
    STEPS_PER_FRAME = 3,
};

/* What kind of address the walk's pc is, which says how much is known of the frame. */
enum pc_kind {
    PC_INTERRUPTED, /* Any instruction: the frame can be in any state. */
    PC_AFTER_CALL,  /* A return address, but the frame may have extra words pushed. */
    PC_WALKABLE,    /* A return address that the JVM can walk: the frame is complete. */
};

struct walker {
    _Alignas(ARCH_STACK_ALIGNMENT) uint8_t spare_stack[RULE_STACK_SIZE];
    void *java_frames_memory;
    struct java_frames *java;
    struct frames frames;
    struct emulation emulation;

    struct stack stack;
    struct position at;
    struct position anchor; /* The next Java frame beneath native ones; its sp is 0 if unknown. */
    struct module module;   /* That of the last native frame. */
    struct yield yield;
    struct walk_result result;
    enum pc_kind pc_kind;
    unsigned depth;
    /* The frame count at the oldest Java frame, while only the JVM's start-up frames lie beneath
     * it; else 0. */
    unsigned java_root;
    bool has_registers; /* Whether emulation.registers are valid at this position. */
    bool checked_deopt, ended;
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

static void add_marker(struct walker *walker, enum marker marker) {
    frames_add(&walker->frames, frame_make(KIND_MARKER, marker));
    if (marker < walker->result.flaw && marker != MARKER_UNKNOWN)
        walker->result.flaw = marker;
}

static void move(struct walker *walker, struct position to, enum pc_kind pc_kind) {
    walker->at = to;
    walker->pc_kind = pc_kind;
    walker->has_registers = false;
}

static void move_to_anchor(struct walker *walker) {
    move(walker, walker->anchor, PC_WALKABLE);
    walker->anchor.sp = 0;
}

static bool step_over_deoptimisation(struct walker *walker);

/* For a frame whose caller cannot be found. If there is a frame anchor, the walk resumes there,
 * past the missing frames. Otherwise it ends with `reason` as its marker. */
static void give_up(struct walker *walker, enum marker reason) {
    if (step_over_deoptimisation(walker))
        return;
    if (walker->anchor.sp && walker->anchor.sp >= walker->at.sp &&
        code_contains(walker->anchor.pc)) {
        if (walker->anchor.sp - walker->at.sp > ARCH_ANCHOR_SLACK || reason == MARKER_NATIVE)
            add_marker(walker, MARKER_GAP);
        move_to_anchor(walker);
        return;
    }
    if (!walker->java_root)
        add_marker(walker, reason);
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
        give_up(walker, reason);
        return;
    }
    move(walker, caller, outcome == FOUND_HANDLER ? PC_INTERRUPTED : PC_AFTER_CALL);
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

static void step_native(struct walker *walker) {
    uintptr_t pc = inside_instruction(walker, walker->at).pc;
    struct module *module = &walker->module;
    if ((pc < module->low || pc >= module->high) && !modules_find(pc, module)) {
        module->high = 0;
        walker->result.has_unknown_code = true;
        walker->java_root = 0;
        add_marker(walker, MARKER_UNKNOWN);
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
    if (apply_rule(walker, rule, &caller))
        move(walker, caller, PC_AFTER_CALL);
    else if (rule.kind == RULE_SIGNAL)
        move(walker, arch_interrupted_position(walker->at.sp), PC_INTERRUPTED);
    else if (rule.kind != RULE_ROOT)
        step_by_emulation(walker, NULL, MARKER_NATIVE);
    else if (walker->anchor.sp)
        give_up(walker, MARKER_NATIVE);
    else
        walker->ended = true;
}

static void step_entry(struct walker *walker) {
    if (!stack_read_entry(&walker->stack, walker->at, &walker->anchor)) {
        walker->anchor.sp = 0;
        give_up(walker, MARKER_JAVA);
        return;
    }
    if (!walker->anchor.sp)
        walker->java_root = walker->frames.count;
    move(walker, stack_unwind_linked(walker->at), PC_AFTER_CALL);
}

static void add_stub(struct walker *walker) {
    frames_add(&walker->frames, frame_make(KIND_STUB, inside_instruction(walker, walker->at).pc));
}

static void step_interpreted(struct walker *walker, const struct blob *blob) {
    struct position found = walker->at;
    enum emulation_outcome outcome =
        walker->pc_kind == PC_WALKABLE
            ? FOUND_FRAME
            : emulation_interpreter(prepare_emulation(walker), blob, &found);
    uintptr_t method;
    int bci;
    if (outcome == FOUND_FRAME && stack_read_interpreted(&walker->stack, found, &method, &bci)) {
        /* The frame's copy of the bytecode pointer is updated only at calls. */
        int live_bci = method_bci(method, register_value(walker, ARCH_BYTECODE_POINTER));
        java_frames_add_interpreted(walker->java, found, method, live_bci >= 0 ? live_bci : bci);
        move(walker, stack_unwind_interpreted(found), PC_WALKABLE);
        return;
    }
    method = walker->pc_kind == PC_INTERRUPTED ? register_value(walker, ARCH_CALLEE) : 0;
    if (outcome == FOUND_CALLER && method && !stack_holds(&walker->stack, method) &&
        method_is_valid(method))
        java_frames_add_partial(walker->java, KIND_INTERPRETED, method);
    else if (walker->frames.count == 0)
        add_stub(walker);
    if (outcome == FOUND_CALLER)
        move(walker, found, PC_AFTER_CALL);
    else
        give_up(walker, MARKER_JAVA);
}

static void add_compiled(struct walker *walker, const struct blob *blob, struct position at) {
    if (!java_frames_add_cached(walker->java, blob, at))
        java_frames_add_compiled(walker->java, blob, at);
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
                give_up(walker, MARKER_JAVA);
                return;
            }
            java_frames_add_compiled(walker->java, blob, inside_instruction(walker, at));
        }
        move(walker, stack_unwind_sized(at, blob->frame_size), PC_WALKABLE);
        return;
    }

    enum emulation_outcome outcome = emulation_method(prepare_emulation(walker), blob, &at);
    struct position caller = outcome == FOUND_FRAME ? stack_unwind_sized(at, blob->frame_size) : at;
    bool is_entry = outcome && has_yielded(walker, blob, caller);
    if (outcome == FOUND_FRAME && !is_entry) {
        add_compiled(walker, blob, inside_instruction(walker, at));
        move(walker, caller, PC_WALKABLE);
        return;
    }
    java_frames_add_partial(walker->java, code_is_c1(blob) ? KIND_C1 : KIND_C2,
                            is_entry ? continuation_entry_method() : code_method(blob));
    if (outcome)
        move(walker, caller, PC_AFTER_CALL);
    else
        give_up(walker, MARKER_JAVA);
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
        move(walker, entry, PC_WALKABLE);
    else
        give_up(walker, MARKER_VIRTUAL);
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
        move(walker, stack_unwind_sized(walker->at, blob->frame_size), PC_WALKABLE);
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
        add_marker(walker, MARKER_GAP);
    java_frames_decode_rest(walker->java);
    walker->anchor.sp = 0;
    if (code_find(frame.pc--, &blob) && blob.kind == BLOB_METHOD &&
        stack_is_plausible(&walker->stack, caller)) {
        add_compiled(walker, &blob, frame);
        move(walker, caller, PC_WALKABLE);
        /* The JVM's record skips callers that are in stack chunks. */
        if (!continuation_is_root(code_method(&blob)) && continuation_is_entry(caller.pc))
            step_stack_chunks(walker, false);
    } else {
        give_up(walker, MARKER_DEOPT);
    }
    return true;
}

static void step(struct walker *walker) {
    struct position at = walker->at;
    struct blob blob;
    if (!code_find(at.pc, &blob)) {
        if (walker->pc_kind == PC_WALKABLE || code_contains(at.pc))
            give_up(walker, MARKER_JAVA);
        else
            step_native(walker);
    } else if (step_over_deoptimisation(walker)) {
        return;
    } else if (!stack_holds(&walker->stack, at.sp)) {
        give_up(walker, MARKER_JAVA);
    } else if (walker->pc_kind == PC_AFTER_CALL && walker->anchor.sp - at.sp <= ARCH_ANCHOR_SLACK) {
        move_to_anchor(walker);
    } else if (walker->pc_kind != PC_INTERRUPTED && code_is_entry(at.pc)) {
        step_entry(walker);
    } else if (blob.kind == BLOB_INTERPRETER) {
        step_interpreted(walker, &blob);
    } else if (blob.kind == BLOB_STUB) {
        step_stub(walker, &blob);
    } else {
        step_compiled(walker, &blob);
        if (blob.kind == BLOB_NATIVE_METHOD && continuation_is_yield(code_method(&blob)))
            walker->yield = (struct yield){walker->at.pc, walker->frames.count};
    }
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
    for (unsigned steps = frames->capacity * STEPS_PER_FRAME; !walker->ended; steps--) {
        if (steps == 0)
            add_marker(walker, MARKER_JAVA);
        if (steps == 0 || frames->count == frames->capacity ||
            (frames->count > walker->depth && !walker->java_root))
            break;
        step(walker);
    }
    walker->result.method = java_frames_finish(walker->java, walker->stack.thread, context);
    walker->result.has_new_method = java_frames_has_new_method(walker->java);
    /* A stub that passes an exception up can seem to return past all Java frames. */
    if (walker->result.method == HEALTH_walkedNative && walker->result.flaw == MARKER_NONE &&
        walker->result.vm_tag == VM_STUB && !walker->java_root &&
        java_thread_state(walker->stack.thread) == THREAD_IN_JAVA)
        add_marker(walker, MARKER_STUB);
    /* Drop the frames with which the JVM starts a thread: they are the same in every stack. */
    if (walker->java_root)
        frames->count = walker->java_root;
    if (frames->count > walker->depth) {
        frames->count = walker->depth;
        add_marker(walker, MARKER_TRUNCATED);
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
    move(walker, at, PC_INTERRUPTED);
    if (!at.pc)
        give_up(walker, MARKER_NATIVE);
    struct walk_result result = finish(walker, NULL);
    result.vm_tag = walk_tag(at.pc, thread);
    /* Finishes the reads of the stack before the caller checks that the thread has not run. Pairs
     * with the scheduler's barrier, which comes before a thread that wakes can change its stack. */
    atomic_thread_fence(memory_order_acquire);
    result.method = HEALTH_walkedFromOutside;
    return result;
}

struct walk_result walk_callers(struct walker *walker, uintptr_t thread) {
    begin(walker, thread, (struct position){0});
    walker->ended = !walker->anchor.sp;
    move_to_anchor(walker);
    struct walk_result result = finish(walker, NULL);
    for (; result.count > 1 && frame_kind(*result.frames) == KIND_STUB; result.count--)
        result.frames++;
    return result;
}
