#include "agent/bytecode/emit.h"

#include "agent/bytecode/instructions.h"
#include "agent/bytecode/timing.h"

struct count_call {
    uint8_t bytes[COUNT_SIZE];
};

static struct count_call count_call(const struct body *body, unsigned helper, uint32_t argument) {
    bool small = argument <= INT16_MAX;
    unsigned operand = small ? argument : new_constants_integer(body->constants, argument);
    return (struct count_call){{small ? OP_SIPUSH : OP_LDC_W, (uint8_t)(operand >> 8),
                                (uint8_t)operand, OP_INVOKESTATIC, (uint8_t)(helper >> 8),
                                (uint8_t)helper}};
}

static struct count_call with_method(struct count_call call, unsigned method) {
    store_number(call.bytes + COUNT_SIZE - 2, 2, method);
    return call;
}

static void put_jump(struct buffer *out, uint8_t opcode, uint32_t from, uint32_t to) {
    put_u1(out, opcode);
    put_number(out, opcode == OP_GOTO_W || opcode == OP_JSR_W ? 4 : 2, to - from);
}

/* Opposite conditions are neighbours, in pairs that start at ifeq and at ifnull. */
static uint8_t opposite(uint8_t opcode) {
    int first = opcode >= OP_IFNULL ? OP_IFNULL : OP_IFEQ;
    return (uint8_t)(first + ((opcode - first) ^ 1));
}

static void emit_jump(const struct body *body, const struct instruction *jump, struct buffer *out) {
    uint8_t opcode = body->old_code[jump->old_at];
    const struct instruction *target = &body->instructions[jump->target];
    enum direction direction = body_direction(jump, target);
    uint32_t landing = body_landing(target, direction);
    switch ((enum jump_form)jump->form) {
    case JUMP_SAME:
        put_jump(out, opcode, jump->at, landing);
        break;
    case JUMP_WIDE:
        put_jump(out, jump->flow == FLOW_JSR ? OP_JSR_W : OP_GOTO_W, jump->at, landing);
        break;
    case JUMP_INVERTED:
        put_jump(out, opposite(opcode), jump->at, jump[1].at);
        put_jump(out, OP_GOTO_W, jump->at + SHORT_JUMP_SIZE, landing);
        break;
    case JUMP_TRAMPOLINE:
        put_jump(out, opcode, jump->at, target->trampoline_at[direction]);
        break;
    }
}

static void emit_switch(const struct body *body, const struct instruction *jump,
                        struct buffer *out) {
    uint8_t opcode = body->old_code[jump->old_at];
    const uint8_t *operands = body->old_code + jump->old_at + 1 + switch_padding(jump->old_at);
    put_u1(out, opcode);
    put_number(out, switch_padding(jump->at), 0);
    size_t start = out->size;
    buffer_append(out, operands, jump->size - 1U);
    for (uint32_t place = 0; place < jump->size - 1U; place = switch_next_jump(opcode, place)) {
        const struct instruction *target =
            body_instruction(body, jump->old_at + (int32_t)load_u4(operands + place));
        patch_number(out, start + place, 4,
                     body_landing(target, body_direction(jump, target)) - jump->at);
    }
}

static void emit_trampolines(const struct body *body, enum direction direction,
                             struct buffer *out) {
    for (uint32_t i = 0; body->has_trampolines[direction] && i < body->count; i++) {
        const struct instruction *target = &body->instructions[i];
        if (target->has_trampoline[direction])
            put_jump(out, OP_GOTO_W, target->trampoline_at[direction],
                     body_landing(target, direction));
    }
}

void emit_code(const struct body *body, unsigned helper, uint32_t number, struct buffer *out) {
    const struct timing *timing = body->timing;
    struct count_call entry =
        timing ? count_call(body, timing->begin, number) : count_call(body, helper, 2 * number);
    struct count_call stub = body->has_loops ? count_call(body, helper, 2 * number + 1) : entry;
    if (body->has_trampolines[FORWARD])
        put_jump(out, OP_GOTO_W, 0, body->entry_at);
    emit_trampolines(body, FORWARD, out);
    if (timing)
        timing_put_entry(body, number, entry.bytes, out);
    else
        buffer_append(out, entry.bytes, COUNT_SIZE);

    /* Most instructions stay as they are, and are copied in runs. */
    const uint8_t *copied = body->old_code;
    for (uint32_t i = 0; i < body->count; i++) {
        const struct instruction *instruction = &body->instructions[i];
        bool jumps = instruction->flow != FLOW_NEXT && instruction->flow != FLOW_EXIT;
        bool reports = timing && instruction->returns;
        if (!jumps && !instruction->has_stub && !reports)
            continue;
        put_span(out, copied, body->old_code + instruction->old_at);
        copied = body->old_code + instruction[jumps ? 1 : 0].old_at;
        if (instruction->at - instruction->prefix_at > COUNT_SIZE)
            put_jump(out, OP_GOTO, instruction->prefix_at, instruction->at);
        if (instruction->has_stub)
            buffer_append(out, stub.bytes, COUNT_SIZE);
        if (reports)
            timing_put_exit(body, with_method(entry, timing->end).bytes, out);
        else if (instruction->flow == FLOW_SWITCH)
            emit_switch(body, instruction, out);
        else if (jumps)
            emit_jump(body, instruction, out);
    }
    put_span(out, copied, body->old_code + body->old_size);
    emit_trampolines(body, BACKWARD, out);
    if (timing) {
        timing_put_exit(body, with_method(entry, timing->fail).bytes, out);
        put_u1(out, OP_ATHROW);
    }
}
