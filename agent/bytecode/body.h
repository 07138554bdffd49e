/* One method while it is rewritten: what the stages pass to each other. The new code is
 *
 *     [goto_w entry; islands of forward jumps]
 *     entry: count the entry
 *     each old instruction, and before the target of a backward branch:
 *         [goto target]; stub: count the branch
 *     [islands of backward jumps]
 *
 * An island is a goto_w for conditional jumps that no longer reach their target. */
#pragma once
#include "agent/bytecode/classfile.h"
#include "agent/bytecode/new_constants.h"

enum { SHORT_JUMP_SIZE = 3, WIDE_JUMP_SIZE = 5, COUNT_SIZE = 6 };

/* Where control goes after an instruction. */
enum flow { FLOW_NEXT, FLOW_IF, FLOW_GOTO, FLOW_JSR, FLOW_SWITCH, FLOW_LEAVE };

/* How a jump with an offset of 16 bits is written. */
enum reach {
    REACH_SAME,
    REACH_WIDE,     /* As goto_w or jsr_w. */
    REACH_INVERTED, /* As the opposite condition, jumping over a goto_w. */
    REACH_ISLAND,
};

enum direction { FORWARD, BACKWARD };

struct instruction {
    uint16_t old_at, size; /* Of a switch, `size` leaves out the padding. */
    uint16_t target;       /* The index of the instruction that an if, goto or jsr leads to. */
    uint16_t loop_end;     /* With a stub: the old offset of the last branch back to here. */
    uint8_t flow, reach;
    bool has_frame, has_stub;
    bool has_island[2]; /* By direction: an island leads here. */

    /* Offsets in the new code. `lead` is where the goto and stub before it start, or else `at`. */
    uint32_t lead, at, island_at[2];
};

struct body {
    const struct classfile *file;
    struct new_constants *appendix;
    const struct member *method;
    enum refusal why; /* Of a stage that returns false. */

    const uint8_t *old_code;
    uint32_t old_size;
    /* One more than `count`: the last stands for the end of the old code. */
    struct instruction *instructions;
    uint32_t count;
    uint32_t *ordinals; /* By old offset, up to old_size: 1 + the index of what starts there. */
    bool has_loops, has_monitors, has_islands[2];
    uint32_t entry_at, size; /* In the new code. */

    struct buffer memory; /* Holds the two arrays; it serves one method after another. */
    bool out_of_memory;
};

static inline bool body_refuse(struct body *body, enum refusal why) {
    body->why = why;
    return false;
}

/* The instruction that starts at an old offset, or the one that stands for the end, or NULL. */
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

/* Where a jump lands in the new code: a backward branch in the stub, any other past it. */
static inline uint32_t body_landing(const struct instruction *target, enum direction direction) {
    return direction == BACKWARD ? target->at - COUNT_SIZE : target->at;
}
