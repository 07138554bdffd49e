#include "agent/bytecode/code_layout.h"

#include "agent/bytecode/instructions.h"
#include "agent/bytecode/timing.h"

/* HotSpot compiles no method that is longer than this. Product builds cannot change the limit. */
enum { HUGE_METHOD_LIMIT = 8000 };

static bool falls_through(const struct instruction *instruction) {
    return instruction->flow == FLOW_NEXT || instruction->flow == FLOW_JSR ||
           (instruction->flow == FLOW_IF && instruction->form != JUMP_INVERTED);
}

static uint32_t new_size(const struct body *body, const struct instruction *instruction) {
    if (body->timing && instruction->returns)
        return timing_call_size(body) + instruction->size;
    if (instruction->flow == FLOW_SWITCH)
        return instruction->size + switch_padding(instruction->at);
    if (instruction->form == JUMP_INVERTED)
        return SHORT_JUMP_SIZE + WIDE_JUMP_SIZE;
    return instruction->form == JUMP_WIDE ? WIDE_JUMP_SIZE : instruction->size;
}

static uint32_t place_trampolines(struct body *body, enum direction direction, uint32_t at) {
    for (uint32_t i = 0; body->has_trampolines[direction] && i < body->count; i++) {
        if (body->instructions[i].has_trampoline[direction]) {
            body->instructions[i].trampoline_at[direction] = at;
            at += WIDE_JUMP_SIZE;
        }
    }
    return at;
}

static void place_all(struct body *body) {
    body->entry_at =
        body->has_trampolines[FORWARD] ? place_trampolines(body, FORWARD, WIDE_JUMP_SIZE) : 0;
    uint32_t at = body->entry_at + (body->timing ? timing_entry_size(body) : COUNT_SIZE);
    for (uint32_t i = 0; i <= body->count; i++) {
        struct instruction *instruction = &body->instructions[i];
        instruction->prefix_at = at;
        /* The goto over the stub is left out if it is unreachable, as it would need a stack map
         * frame. */
        if (instruction->has_stub)
            at += COUNT_SIZE + (i == 0 || falls_through(instruction - 1) ? SHORT_JUMP_SIZE : 0);
        instruction->at = at;
        at += new_size(body, instruction);
    }
    body->handler_at = place_trampolines(body, BACKWARD, at);
    body->size = body->handler_at + (body->timing ? timing_call_size(body) + 1 : 0);
}

/* Inverting a condition makes the next instruction a jump target, which needs a stack map frame if
 * the method has any. A trampoline needs only the frame of the old target.
 *
 * The trampoline is always in range. In 64 kB of code, a jump that goes forward by more than 32 kB
 * lies within 32 kB of the start, and one that goes back as far lies within 32 kB of the end. */
static void widen(struct body *body, struct instruction *jump, struct instruction *target) {
    if (jump->flow != FLOW_IF) {
        jump->form = JUMP_WIDE;
    } else if (jump[1].has_frame || !target->has_frame) {
        jump->form = JUMP_INVERTED;
    } else {
        enum direction direction = body_direction(jump, target);
        jump->form = JUMP_TRAMPOLINE;
        target->has_trampoline[direction] = body->has_trampolines[direction] = true;
    }
}

static bool widen_far_jumps(struct body *body) {
    bool changed = false;
    for (struct instruction *jump = body->instructions; jump < body->instructions + body->count;
         jump++) {
        if (jump->flow == FLOW_NEXT || jump->size != SHORT_JUMP_SIZE || jump->form != JUMP_SAME)
            continue;
        struct instruction *target = &body->instructions[jump->target];
        int64_t offset = (int64_t)body_landing(target, body_direction(jump, target)) - jump->at;
        if (offset < INT16_MIN || offset > INT16_MAX) {
            widen(body, jump, target);
            changed = true;
        }
    }
    return changed;
}

bool code_layout_assign(struct body *body) {
    /* Widening one jump can put another out of range. No jump shrinks again, so the loop ends. */
    do {
        place_all(body);
        if (body->size > UINT16_MAX)
            return body_refuse(body, REFUSAL_TOO_LARGE);
    } while (body->size > INT16_MAX && widen_far_jumps(body));
    if (body->old_size <= HUGE_METHOD_LIMIT && body->size > HUGE_METHOD_LIMIT)
        return body_refuse(body, REFUSAL_HUGE);
    return true;
}
