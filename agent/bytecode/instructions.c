#include "agent/bytecode/instructions.h"

static bool within(uint8_t opcode, enum opcode first, enum opcode last) {
    return opcode >= first && opcode <= last;
}

static bool names_a_local(uint8_t opcode) {
    return within(opcode, OP_ILOAD, OP_ALOAD) || within(opcode, OP_ISTORE, OP_ASTORE) ||
           opcode == OP_RET;
}

size_t instructions_operand_size(uint8_t opcode) {
    switch (opcode) {
    case OP_BIPUSH:
    case OP_LDC:
    case OP_NEWARRAY:
        return 1;
    case OP_SIPUSH:
    case OP_LDC_W:
    case OP_LDC2_W:
    case OP_IINC:
    case OP_NEW:
    case OP_ANEWARRAY:
    case OP_CHECKCAST:
    case OP_INSTANCEOF:
    case OP_IFNULL:
    case OP_IFNONNULL:
        return 2;
    case OP_MULTIANEWARRAY:
        return 3;
    case OP_INVOKEINTERFACE:
    case OP_INVOKEDYNAMIC:
    case OP_GOTO_W:
    case OP_JSR_W:
        return 4;
    default:
        if (within(opcode, OP_IFEQ, OP_JSR) || within(opcode, OP_GETSTATIC, OP_INVOKESTATIC))
            return 2;
        return names_a_local(opcode) ? 1 : 0;
    }
}

static enum flow flow_of(uint8_t opcode) {
    if (opcode < OP_IFEQ)
        return FLOW_NEXT;
    if (opcode <= OP_IF_ACMPNE || opcode == OP_IFNULL || opcode == OP_IFNONNULL)
        return FLOW_IF;
    if (opcode == OP_GOTO || opcode == OP_GOTO_W)
        return FLOW_GOTO;
    if (opcode == OP_JSR || opcode == OP_JSR_W)
        return FLOW_JSR;
    if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH)
        return FLOW_SWITCH;
    bool exits = within(opcode, OP_IRETURN, OP_RETURN) || opcode == OP_ATHROW || opcode == OP_RET;
    return exits ? FLOW_EXIT : FLOW_NEXT;
}

static void skip_switch_operands(struct cursor *in, uint8_t opcode) {
    cursor_skip(in, 4);
    int64_t first = (int32_t)cursor_u4(in);
    bool table = opcode == OP_TABLESWITCH;
    int64_t cases = table ? (int32_t)cursor_u4(in) - first + 1 : first;
    in->failed |= cases < table || cases > UINT16_MAX;
    cursor_skip(in, (size_t)cases * (table ? 4 : 8));
}

static struct instruction decode(struct cursor *in, uint32_t at) {
    const uint8_t *start = in->at;
    uint8_t opcode = cursor_u1(in);
    uint32_t padding = 0;
    if (opcode == OP_WIDE) {
        opcode = cursor_u1(in);
        in->failed |= !names_a_local(opcode) && opcode != OP_IINC;
        cursor_skip(in, 2 * instructions_operand_size(opcode));
    } else if (opcode == OP_TABLESWITCH || opcode == OP_LOOKUPSWITCH) {
        padding = switch_padding(at);
        cursor_skip(in, padding);
        skip_switch_operands(in, opcode);
    } else {
        in->failed |= opcode > OP_JSR_W;
        cursor_skip(in, instructions_operand_size(opcode));
    }
    return (struct instruction){.old_at = at,
                                .size = (uint16_t)(in->at - start - padding),
                                .flow = flow_of(opcode),
                                .returns = within(opcode, OP_IRETURN, OP_RETURN)};
}

static bool resolve_jump(struct body *body, struct instruction *jump, int32_t offset) {
    struct instruction *target = body_instruction(body, (int64_t)jump->old_at + offset);
    if (!target)
        return false;
    jump->target = (uint16_t)(target - body->instructions);
    if (body_direction(jump, target) == BACKWARD && !body->timing) {
        target->has_stub = body->has_loops = true;
        target->loop_end = jump->old_at;
    }
    return true;
}

static bool resolve_jumps(struct body *body, struct instruction *jump) {
    const uint8_t *code = body->old_code + jump->old_at;
    if (jump->flow == FLOW_NEXT || jump->flow == FLOW_EXIT)
        return true;
    if (jump->flow != FLOW_SWITCH)
        return resolve_jump(body, jump,
                            jump->size == SHORT_JUMP_SIZE ? (int16_t)load_u2(code + 1)
                                                          : (int32_t)load_u4(code + 1));
    const uint8_t *operands = code + 1 + switch_padding(jump->old_at);
    for (uint32_t place = 0; place < jump->size - 1U; place = switch_next_jump(*code, place))
        if (!resolve_jump(body, jump, (int32_t)load_u4(operands + place)))
            return false;
    return true;
}

static bool allocate(struct body *body) {
    size_t slots = body->old_size + 1, ordinals_size = slots * sizeof *body->ordinals;
    uint8_t *room =
        buffer_reserve(&body->memory, ordinals_size + slots * sizeof *body->instructions);
    if (!room) {
        body->out_of_memory = true;
        return false;
    }
    body->ordinals = memset(room, 0, ordinals_size);
    body->instructions = (struct instruction *)(room + ordinals_size);
    return true;
}

bool instructions_decode(struct body *body) {
    if (body->old_size == 0 || body->old_size > UINT16_MAX)
        return body_refuse(body, REFUSAL_MALFORMED);
    if (!allocate(body))
        return false;
    struct cursor in = {body->old_code, body->old_code + body->old_size, false};
    uint32_t count = 0;
    do {
        uint32_t at = (uint32_t)(in.at - body->old_code);
        body->instructions[count++] = decode(&in, at);
        body->ordinals[at] = count;
        body->has_monitors |= body->old_code[at] == OP_MONITORENTER;
    } while (cursor_left(&in) > 0);
    body->instructions[count] = (struct instruction){.old_at = body->old_size};
    body->ordinals[body->old_size] = count + 1;
    body->count = count;

    /* An inverted condition needs an instruction after it. */
    bool is_well_formed = !in.failed && body->instructions[count - 1].flow != FLOW_IF;
    for (uint32_t i = 0; i < count && is_well_formed; i++)
        is_well_formed = resolve_jumps(body, &body->instructions[i]);
    return is_well_formed || body_refuse(body, REFUSAL_MALFORMED);
}
