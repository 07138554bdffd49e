#include "agent/bytecode/code_layout.h"

#include "agent/bytecode/instructions.h"

/* HotSpot compiles no method that is longer. Product builds cannot change the figure. */
enum { HUGE_METHOD_LIMIT = 8000 };

static bool falls_through(const struct instruction *instruction) {
    return instruction->flow == FLOW_NEXT || instruction->flow == FLOW_JSR ||
           (instruction->flow == FLOW_IF && instruction->reach != REACH_INVERTED);
}

static uint32_t new_size(const struct instruction *instruction) {
    if (instruction->flow == FLOW_SWITCH)
        return instruction->size + switch_padding(instruction->at);
    if (instruction->reach == REACH_INVERTED)
        return SHORT_JUMP_SIZE + WIDE_JUMP_SIZE;
    return instruction->reach == REACH_WIDE ? WIDE_JUMP_SIZE : instruction->size;
}

static uint32_t place_islands(struct body *body, enum direction direction, uint32_t at) {
    for (uint32_t i = 0; body->has_islands[direction] && i < body->count; i++) {
        if (body->instructions[i].has_island[direction]) {
            body->instructions[i].island_at[direction] = at;
            at += WIDE_JUMP_SIZE;
        }
    }
    return at;
}

static void place_all(struct body *body) {
    body->entry_at = body->has_islands[FORWARD] ? place_islands(body, FORWARD, WIDE_JUMP_SIZE) : 0;
    uint32_t at = body->entry_at + COUNT_SIZE;
    for (uint32_t i = 0; i <= body->count; i++) {
        struct instruction *instruction = &body->instructions[i];
        instruction->lead = at;
        /* A goto that nothing reaches would need a frame of its own. */
        if (instruction->has_stub)
            at += COUNT_SIZE + (i == 0 || falls_through(instruction - 1) ? SHORT_JUMP_SIZE : 0);
        instruction->at = at;
        at += new_size(instruction);
    }
    body->size = place_islands(body, BACKWARD, at);
}

/* Inverting makes the next instruction a target, so where frames are in use it must have one. An
 * island needs only the frame of the old target.
 *
 * The island is always in reach: in 64 KB of code, a jump that goes forward by more than 32 KB
 * stands within 32 KB of the start, and one that goes back as far, within 32 KB of the end. */
static void lengthen(struct body *body, struct instruction *jump, struct instruction *target) {
    if (jump->flow != FLOW_IF) {
        jump->reach = REACH_WIDE;
    } else if (jump[1].has_frame || !target->has_frame) {
        jump->reach = REACH_INVERTED;
    } else {
        enum direction direction = body_direction(jump, target);
        jump->reach = REACH_ISLAND;
        target->has_island[direction] = body->has_islands[direction] = true;
    }
}

static bool lengthen_those_out_of_reach(struct body *body) {
    bool changed = false;
    for (struct instruction *jump = body->instructions; jump < body->instructions + body->count;
         jump++) {
        if (jump->flow == FLOW_NEXT || jump->size != SHORT_JUMP_SIZE || jump->reach != REACH_SAME)
            continue;
        struct instruction *target = &body->instructions[jump->target];
        int64_t offset = (int64_t)body_landing(target, body_direction(jump, target)) - jump->at;
        if (offset < INT16_MIN || offset > INT16_MAX) {
            lengthen(body, jump, target);
            changed = true;
        }
    }
    return changed;
}

bool code_layout_assign(struct body *body) {
    /* Lengthening one jump can put another out of reach. None shrinks again, so this ends. */
    do {
        place_all(body);
        if (body->size > UINT16_MAX)
            return body_refuse(body, REFUSAL_TOO_LARGE);
    } while (body->size > INT16_MAX && lengthen_those_out_of_reach(body));
    if (body->old_size <= HUGE_METHOD_LIMIT && body->size > HUGE_METHOD_LIMIT)
        return body_refuse(body, REFUSAL_HUGE);
    return true;
}
