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
    /* Assumed of a thread that the JVM has not told us about. */
    ASSUMED_STACK_BELOW = 1 << 20,
    ASSUMED_STACK_ABOVE = 1 << 30,
    /* Steps that add no frame: the call stub's, and one that only finds its footing. */
    STEPS_PER_FRAME = 3,
};

/* How much is known of the frame at the walk's position. */
enum footing {
    INTERRUPTED, /* It can stand at any instruction. */
    LOOSE,       /* It has made a call, but perhaps with extra words on the stack. */
    SETTLED,     /* It has made a call that the JVM expects to walk through. */
};

struct walker {
    _Alignas(ARCH_STACK_ALIGNMENT) uint8_t spare_stack[RULE_STACK_SIZE];
    void *java_frames_memory;
    struct java_frames *naming;
    struct frames frames;
    struct lookahead ahead;

    struct stack stack;
    struct position at;
    struct position anchor; /* The next Java frame under native ones; its sp is 0 if unknown. */
    struct module module;   /* The last one seen. */
    struct yield yield;
    struct walk_result result;
    enum footing footing;
    unsigned depth;
    unsigned java_root; /* The frame count at the Java root, while only the JVM lies below. */
    bool has_registers; /* Whether ahead.registers are those at this position. */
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

static void move(struct walker *walker, struct position to, enum footing footing) {
    walker->at = to;
    walker->footing = footing;
    walker->has_registers = false;
}

static void move_to_anchor(struct walker *walker) {
    move(walker, walker->anchor, SETTLED);
    walker->anchor.sp = 0;
}

static bool step_over_deoptimisation(struct walker *walker);

/* The frame's caller cannot be found. An anchor may still lead on, past what is missing. */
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

/* An address inside the instruction that the frame is executing. */
static struct position inside(const struct walker *walker, struct position at) {
    at.pc -= walker->footing != INTERRUPTED;
    return at;
}

static struct lookahead *prepare_lookahead(struct walker *walker) {
    walker->ahead.stack = &walker->stack;
    walker->ahead.start = walker->at;
    if (!walker->has_registers)
        memset(walker->ahead.registers, 0, sizeof walker->ahead.registers);
    return &walker->ahead;
}

static void step_by_lookahead(struct walker *walker, const struct blob *blob, enum marker reason) {
    struct position caller;
    enum finding finding = emulation_routine(prepare_lookahead(walker), blob, &caller);
    if (!finding) {
        give_up(walker, reason);
        return;
    }
    move(walker, caller, finding == FOUND_HANDLER ? INTERRUPTED : LOOSE);
    walker->has_registers = true;
}

/* 0 if unknown. */
static uintptr_t register_value(const struct walker *walker, unsigned number) {
    if (number == ARCH_SP || number == ARCH_FP)
        return number == ARCH_SP ? walker->at.sp : walker->at.fp;
    return walker->has_registers ? walker->ahead.registers[number] : 0;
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
    /* Only the agent's own code moves to a spare stack, which can lie higher. */
    if (!sp || (sp < at.sp + ARCH_CALL_PUSH &&
                (walker->module.role != MODULE_AGENT || rule.base != ARCH_FP)))
        return false;
    uintptr_t saved_fp = (rule.fp == FP_SAVED_AT_SP ? sp : at.fp) +
                         (uintptr_t)(intptr_t)rule.fp_words * sizeof(uintptr_t);
    const uintptr_t *registers = walker->has_registers ? walker->ahead.registers : NULL;
    *caller = (struct position){arch_native_return_address(rule.return_place, sp, registers), sp,
                                rule.fp == FP_UNCHANGED ? at.fp : safe_fetch(saved_fp)};
    return caller->pc != 0;
}

static void step_native(struct walker *walker) {
    uintptr_t pc = inside(walker, walker->at).pc;
    struct module *module = &walker->module;
    if ((pc < module->low || pc >= module->high) && !modules_find(pc, module)) {
        module->high = 0;
        walker->result.has_unknown_code = true;
        walker->java_root = 0;
        add_marker(walker, MARKER_UNKNOWN);
        step_by_lookahead(walker, NULL, MARKER_NATIVE);
        return;
    }
    frames_add(&walker->frames, frame_native(module->id, (uint32_t)(pc - module->image.bias)));
    if (module->role == MODULE_OTHER)
        walker->java_root = 0;

    struct unwind_rule rule = unwind_rule_for(module, pc, walker->spare_stack + RULE_STACK_SIZE);
    struct position caller;
    if (rule.kind == RULE_STEP && rule.base == ARCH_FP && !walker->at.fp)
        walker->at.fp = emulation_frame_pointer(
            prepare_lookahead(walker),
            unwind_rule_function_start(module, pc, walker->spare_stack + RULE_STACK_SIZE));
    if (apply_rule(walker, rule, &caller))
        move(walker, caller, LOOSE);
    else if (rule.kind == RULE_SIGNAL)
        move(walker, arch_interrupted_position(walker->at.sp), INTERRUPTED);
    else if (rule.kind != RULE_ROOT)
        step_by_lookahead(walker, NULL, MARKER_NATIVE);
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
    move(walker, stack_leave_linked(walker->at), LOOSE);
}

static void add_stub(struct walker *walker) {
    frames_add(&walker->frames, frame_make(KIND_STUB, inside(walker, walker->at).pc));
}

static void step_interpreted(struct walker *walker, const struct blob *blob) {
    struct position found = walker->at;
    enum finding finding = walker->footing == SETTLED
                               ? FOUND_FRAME
                               : emulation_interpreter(prepare_lookahead(walker), blob, &found);
    uintptr_t method;
    int bci;
    if (finding == FOUND_FRAME && stack_read_interpreted(&walker->stack, found, &method, &bci)) {
        /* The frame's copy of the bytecode pointer is updated only at calls. */
        int live_bci = method_bci(method, register_value(walker, ARCH_BYTECODE_POINTER));
        java_frames_add_interpreted(walker->naming, found, method, live_bci >= 0 ? live_bci : bci);
        move(walker, stack_leave_interpreted(found), SETTLED);
        return;
    }
    method = walker->footing == INTERRUPTED ? register_value(walker, ARCH_CALLEE) : 0;
    if (finding == FOUND_CALLER && method && !stack_holds(&walker->stack, method) &&
        method_is_valid(method))
        java_frames_add_partial(walker->naming, KIND_INTERPRETED, method);
    else if (walker->frames.count == 0)
        add_stub(walker);
    if (finding == FOUND_CALLER)
        move(walker, found, LOOSE);
    else
        give_up(walker, MARKER_JAVA);
}

static void add_compiled(struct walker *walker, const struct blob *blob, struct position at) {
    if (!java_frames_add_known(walker->naming, blob, at))
        java_frames_add_compiled(walker->naming, blob, at);
}

/* A yield ends by taking down the frame through which the carrier entered, and returns for it. */
static bool has_yielded(struct walker *walker, const struct blob *blob, struct position caller) {
    struct position entry = {0};
    if (!continuation_is_yield(code_method(blob)))
        return false;
    continuation_entry(walker->stack.thread, &walker->ahead.cpu, &entry);
    return caller.sp > entry.sp;
}

static void step_compiled(struct walker *walker, const struct blob *blob) {
    struct position at = walker->at;
    if (walker->footing != INTERRUPTED)
        at.pc = code_original_pc(blob, at.pc, at.sp);
    if (walker->footing == SETTLED || at.pc != walker->at.pc ||
        (walker->footing == LOOSE && scope_is_recorded(blob, at.pc))) {
        if (!java_frames_add_known(walker->naming, blob, inside(walker, at))) {
            /* A wrapper's anchor holds an address before the call. */
            if (!blob->frame_size ||
                (blob->kind == BLOB_METHOD && !stack_can_return_to(blob, at.pc))) {
                give_up(walker, MARKER_JAVA);
                return;
            }
            java_frames_add_compiled(walker->naming, blob, inside(walker, at));
        }
        move(walker, stack_leave_sized(at, blob->frame_size), SETTLED);
        return;
    }

    enum finding finding = emulation_method(prepare_lookahead(walker), blob, &at);
    struct position caller = finding == FOUND_FRAME ? stack_leave_sized(at, blob->frame_size) : at;
    bool is_entry = finding && has_yielded(walker, blob, caller);
    if (finding == FOUND_FRAME && !is_entry) {
        add_compiled(walker, blob, inside(walker, at));
        move(walker, caller, SETTLED);
        return;
    }
    java_frames_add_partial(walker->naming, code_is_c1(blob) ? KIND_C1 : KIND_C2,
                            is_entry ? continuation_entry_method() : code_method(blob));
    if (finding)
        move(walker, caller, LOOSE);
    else
        give_up(walker, MARKER_JAVA);
}

/* The callers are in the heap, or nowhere if `may_be_none`. Then comes the continuation's entry. */
static void step_frozen(struct walker *walker, bool may_be_none) {
    struct position entry;
    java_frames_lose_track(walker->naming);
    walker->anchor.sp = 0;
    if (continuation_entry(walker->stack.thread, &walker->ahead.cpu, &entry) &&
        entry.sp >= walker->at.sp &&
        (stack_chunks_add(walker->naming, walker->stack.thread, walker->yield, walker->depth) ||
         may_be_none))
        move(walker, entry, SETTLED);
    else
        give_up(walker, MARKER_VIRTUAL);
}

/* These stubs move frames between the heap and the stack; halfway, they are in neither. A frame
 * returns into one of the stubs when its callers are still in the heap. */
static void step_continuation(struct walker *walker) {
    bool is_running = walker->footing == INTERRUPTED || arch_follows_call(walker->at.pc);
    if (is_running)
        add_stub(walker);
    step_frozen(walker, is_running);
}

static void step_stub(struct walker *walker, const struct blob *blob) {
    if (continuation_is_stub(blob)) {
        step_continuation(walker);
        return;
    }
    add_stub(walker);
    if (walker->footing == SETTLED && blob->frame_size) {
        move(walker, stack_leave_sized(walker->at, blob->frame_size), SETTLED);
        return;
    }
    if (walker->footing == SETTLED)
        java_frames_lose_track(walker->naming);
    step_by_lookahead(walker, blob, MARKER_STUB);
}

/* At most once, when the walk first reaches generated code. */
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
    java_frames_lose_track(walker->naming);
    walker->anchor.sp = 0;
    if (code_find(frame.pc--, &blob) && blob.kind == BLOB_METHOD &&
        stack_is_credible(&walker->stack, caller)) {
        add_compiled(walker, &blob, frame);
        move(walker, caller, SETTLED);
        /* The JVM's record skips callers that are in the heap. */
        if (!continuation_is_root(code_method(&blob)) && continuation_is_entry(caller.pc))
            step_frozen(walker, false);
    } else {
        give_up(walker, MARKER_DEOPT);
    }
    return true;
}

static void step(struct walker *walker) {
    struct position at = walker->at;
    struct blob blob;
    if (!code_find(at.pc, &blob)) {
        if (walker->footing == SETTLED || code_contains(at.pc))
            give_up(walker, MARKER_JAVA);
        else
            step_native(walker);
    } else if (step_over_deoptimisation(walker)) {
        return;
    } else if (!stack_holds(&walker->stack, at.sp)) {
        give_up(walker, MARKER_JAVA);
    } else if (walker->footing == LOOSE && walker->anchor.sp - at.sp <= ARCH_ANCHOR_SLACK) {
        move_to_anchor(walker);
    } else if (walker->footing != INTERRUPTED && code_is_entry(at.pc)) {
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
    walker->naming = java_frames_begin(walker->java_frames_memory, &walker->frames);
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
    walker->result.method = java_frames_finish(walker->naming, walker->stack.thread, context);
    walker->result.has_new_method = java_frames_has_news(walker->naming);
    /* A stub that passes an exception up can seem to return past all Java frames. */
    if (walker->result.method == HEALTH_walkedNative && walker->result.flaw == MARKER_NONE &&
        walker->result.vm_tag == VM_STUB && !walker->java_root &&
        java_thread_state(walker->stack.thread) == THREAD_IN_JAVA)
        add_marker(walker, MARKER_STUB);
    /* How the JVM starts a thread and calls its first method is the same in every stack. */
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
        walker->ahead.registers[i] = arch_register(context, i);
    walker->has_registers = true;
    walker->footing = INTERRUPTED;
    walker->result.vm_tag = walk_tag(at.pc, thread);
    return finish(walker, context);
}

struct walk_result walk_blocked(struct walker *walker, uintptr_t thread, struct position at) {
    begin(walker, thread, at);
    move(walker, at, INTERRUPTED);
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
