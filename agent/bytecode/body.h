/* One method while it is rewritten: the state that the stages share. The new code is
 *
 *     [goto_w entry; trampolines of forward jumps]
 *     entry: count the entry
 *     each old instruction, and before the target of a backward branch:
 *         [goto target]; stub: count the branch
 *     [trampolines of backward jumps]
 *
 * A method that is timed has no stubs. It reads the clock on entry, each return begins with a call
 * that reports the time, and at the very end is a handler that reports it and throws again.
 *
 * A trampoline is a goto_w, for conditional jumps whose target has moved out of their range. */
#pragma once
#include "agent/bytecode/classfile.h"
#include "agent/bytecode/new_constants.h"

enum { SHORT_JUMP_SIZE = 3, WIDE_JUMP_SIZE = 5, COUNT_SIZE = 6 };

/* Where control goes after an instruction. */
enum flow { FLOW_NEXT, FLOW_IF, FLOW_GOTO, FLOW_JSR, FLOW_SWITCH, FLOW_EXIT };

/* How a jump that had a 16-bit offset is written in the new code. */
enum jump_form {
    JUMP_SAME,
    JUMP_WIDE,     /* As goto_w or jsr_w. */
    JUMP_INVERTED, /* As the opposite condition, jumping over a goto_w. */
    JUMP_TRAMPOLINE,
};

enum direction { FORWARD, BACKWARD };

struct instruction {
    uint16_t old_at, size; /* For a switch, `size` leaves out the padding. */
    uint16_t target;       /* The index of the instruction that an if, goto or jsr leads to. */
    uint16_t loop_end;     /* If has_stub: the old offset of the last branch back to here. */
    uint8_t flow, form;
    bool has_frame, has_stub, returns;
    bool is_covered;        /* By the handler of a method that is timed. */
    bool has_trampoline[2]; /* By direction: whether a trampoline leads here. */

    /* Offsets in the new code. `prefix_at` is where the goto and stub before the instruction start;
     * without a stub it equals `at`. */
    uint32_t prefix_at, at, trampoline_at[2];
};

struct body {
    const struct classfile *file;
    struct new_constants *constants;
    const struct member *method;
    const struct timing *timing; /* NULL if the method is to be counted. */
    enum refusal why;            /* Set by a stage that returns false. */

    const uint8_t *old_code;
    uint32_t old_size, old_locals;
    /* Has count + 1 elements. The last stands for the end of the old code. */
    struct instruction *instructions;
    uint32_t count;
    /* By old offset, up to old_size: 1 + the index of the instruction there, or 0. */
    uint32_t *ordinals;
    bool has_loops, has_monitors, has_trampolines[2];
    uint32_t entry_at, handler_at, size; /* In the new code. */

    struct buffer frames; /* If it is timed: its StackMapTable, with the new local. */
    struct buffer memory; /* Holds the two arrays, and is reused for the next method. */
    bool out_of_memory;
};

static inline bool body_refuse(struct body *body, enum refusal why) {
    body->why = why;
    return false;
}

/* As body_instruction, but the end of the old code gives the element that stands for it. */
static inline struct instruction *body_boundary(const struct body *body, int64_t old_at) {
    uint32_t ordinal = old_at >= 0 && old_at <= body->old_size ? body->ordinals[old_at] : 0;
    return ordinal ? &body->instructions[ordinal - 1] : NULL;
}

/* The instruction that starts at an old offset, or NULL. */
static inline struct instruction *body_instruction(const struct body *body, int64_t old_at) {
    return old_at < body->old_size ? body_boundary(body, old_at) : NULL;
}

static inline enum direction body_direction(const struct instruction *jump,
                                            const struct instruction *target) {
    return target <= jump && jump->flow != FLOW_JSR ? BACKWARD : FORWARD;
}

/* Where a jump lands in the new code: a backward branch on the stub, any other jump after it. */
static inline uint32_t body_landing(const struct instruction *target, enum direction direction) {
    return direction == BACKWARD && target->has_stub ? target->at - COUNT_SIZE : target->at;
}
