#include "agent/hotspot/method_calls.h"

#include "agent/arch/safe_fetch.h"
#include "agent/bytecode/instructions.h"
#include "agent/hotspot/layout.h"
#include <endian.h>

enum { OP_INVOKEVIRTUAL = OP_INVOKESPECIAL - 1 };

/* The interpreter overwrites opcodes with faster ones of its own (interpreter/bytecodes.hpp). Each
 * row has a range of those, and a standard opcode with the same operands. An opcode that stands for
 * two instructions leaves the second one in place. */
static const struct {
    uint8_t first, last, standard;
} rewritten[] = {
    {203, 219, OP_GETSTATIC},    /* fast_agetfield to fast_sputfield */
    {220, 223, OP_ILOAD_0},      /* fast_aload_0 to fast_faccess_0 */
    {224, 226, OP_ILOAD},        /* fast_iload to fast_icaload */
    {228, 229, OP_LOOKUPSWITCH}, /* fast_linearswitch, fast_binaryswitch */
    {230, 230, OP_LDC},          /* fast_aldc */
    {231, 231, OP_LDC_W},        /* fast_aldc_w */
    {234, 235, OP_GETSTATIC},    /* nofast_getfield, nofast_putfield */
    {236, 236, OP_ILOAD_0},      /* nofast_aload_0 */
    {237, 237, OP_ILOAD},        /* nofast_iload */
};

/* HotSpot's other opcodes are calls, or may hide one. */
static uint8_t standard_opcode(uint8_t opcode) {
    for (size_t i = 0; i < sizeof rewritten / sizeof *rewritten; i++)
        if (opcode >= rewritten[i].first && opcode <= rewritten[i].last)
            return rewritten[i].standard;
    return opcode <= OP_JSR_W ? opcode : OP_INVOKEVIRTUAL;
}

/* Counts in 64 bits, so that even garbage gives a size above 0. */
static uint64_t instruction_size(uintptr_t code, uint32_t at, uint8_t opcode) {
    if (opcode == OP_WIDE)
        return 2 + 2 * instructions_operand_size(safe_fetch8(code + at + 1));
    if (opcode != OP_TABLESWITCH && opcode != OP_LOOKUPSWITCH)
        return 1 + instructions_operand_size(opcode);
    uint32_t head = 1 + switch_padding(at) + 4; /* Up to and with the default's offset. */
    uint32_t first = be32toh(safe_fetch32(code + at + head));
    if (opcode == OP_LOOKUPSWITCH)
        return head + 4 + UINT64_C(8) * first;
    uint32_t cases = be32toh(safe_fetch32(code + at + head + 4)) - first + 1;
    return head + 8 + UINT64_C(4) * cases;
}

bool method_calls_any(uintptr_t method) {
    uintptr_t constant = safe_fetch(method + vm.method_const), code = constant + vm.const_size;
    uint64_t size = safe_fetch16(constant + vm.const_code_size), at = 0;
    while (at < size) {
        uint8_t opcode = standard_opcode(safe_fetch8(code + at));
        if (opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC)
            return true;
        at += instruction_size(code, (uint32_t)at, opcode);
    }
    return at != size;
}
