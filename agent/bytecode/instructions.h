/* Decodes a method's instructions (JVMS 6.5). */
#pragma once
#include "agent/bytecode/body.h"

enum opcode {
    OP_ICONST_M1 = 2,
    OP_ICONST_0,
    OP_ICONST_5 = 8,
    OP_BIPUSH = 16,
    OP_SIPUSH,
    OP_LDC,
    OP_LDC_W,
    OP_LDC2_W,
    OP_ILOAD,
    OP_LLOAD,
    OP_ALOAD = 25,
    OP_ILOAD_0,
    OP_ISTORE = 54,
    OP_LSTORE,
    OP_ASTORE = 58,
    OP_ISTORE_0,
    OP_POP2 = 88,
    OP_IINC = 132,
    OP_IFEQ = 153,
    OP_IF_ICMPGE = 162,
    OP_IF_ICMPGT,
    OP_IF_ACMPNE = 166,
    OP_GOTO,
    OP_JSR,
    OP_RET,
    OP_TABLESWITCH,
    OP_LOOKUPSWITCH,
    OP_IRETURN,
    OP_RETURN = 177,
    OP_GETSTATIC,
    OP_INVOKESPECIAL = 183,
    OP_INVOKESTATIC,
    OP_INVOKEINTERFACE,
    OP_INVOKEDYNAMIC,
    OP_NEW,
    OP_NEWARRAY,
    OP_ANEWARRAY,
    OP_ATHROW = 191,
    OP_CHECKCAST,
    OP_INSTANCEOF,
    OP_MONITORENTER,
    OP_WIDE = 196,
    OP_MULTIANEWARRAY,
    OP_IFNULL,
    OP_IFNONNULL,
    OP_GOTO_W,
    OP_JSR_W,
};

/* Fills the body's instructions from its old code, and marks those that need a stub. Refuses an
 * unknown opcode, and a jump to where no instruction starts. */
bool instructions_decode(struct body *body);

/* The bytes that follow the opcode. Not for switches and `wide`. Signal-safe. */
size_t instructions_operand_size(uint8_t opcode);

/* The bytes between the opcode of a switch at this offset and its operands. */
static inline uint32_t switch_padding(uint32_t at) { return 3 - at % 4; }

/* For iterating over the jump offsets among a switch's operands. The default's is at position 0.
 * Returns the position of the one after `place`; after the last, a position beyond the operands. */
static inline uint32_t switch_next_jump(uint8_t opcode, uint32_t place) {
    return place == 0 ? 12 : place + (opcode == OP_TABLESWITCH ? 4 : 8);
}
