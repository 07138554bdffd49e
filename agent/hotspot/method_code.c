#include "agent/hotspot/method_code.h"

#include "agent/arch/safe_fetch.h"
#include "agent/bytecode/instructions.h"
#include "agent/bytecode/timing.h"
#include "agent/hotspot/features.h"
#include "agent/hotspot/layout.h"
#include <endian.h>

enum { OP_INVOKEVIRTUAL = OP_INVOKESPECIAL - 1, OP_MONITOREXIT = OP_MONITORENTER + 1 };
enum { HAS_EXCEPTION_TABLE = 8 }; /* In a ConstMethod's flags. */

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

/* Goes through a method's instructions in their order. */
struct reader {
    uintptr_t code;
    uint64_t size, next;
    int64_t at, target; /* The target is that of an `if` or a `goto`, and else -1. */
    uint8_t opcode;
};

static struct reader read_from(uintptr_t method, int bci) {
    uintptr_t constant = safe_fetch(method + vm.method_const);
    return (struct reader){.code = constant + vm.const_size,
                           .size = safe_fetch16(constant + vm.const_code_size),
                           .next = (uint64_t)bci};
}

static bool is_call(uint8_t opcode) {
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
}

static bool is_conditional(uint8_t opcode) {
    return (opcode >= OP_IFEQ && opcode <= OP_IF_ACMPNE) || opcode == OP_IFNULL ||
           opcode == OP_IFNONNULL;
}

static bool read_next(struct reader *in) {
    if (in->next >= in->size)
        return false;
    uintptr_t address = in->code + in->next;
    uint8_t opcode = safe_fetch8(address);
    if (opcode > OP_JSR_W && !features_has(FEATURE_OPCODES))
        return false;
    in->at = (int64_t)in->next;
    in->opcode = standard_opcode(opcode);
    in->target = is_conditional(in->opcode) || in->opcode == OP_GOTO
                     ? in->at + (int16_t)be16toh(safe_fetch16(address + 1))
                     : -1;
    in->next += instruction_size(in->code, (uint32_t)in->at, in->opcode);
    return true;
}

/* Jumps whose targets the reader does not give. */
static bool is_other_jump(uint8_t opcode) {
    return (opcode >= OP_JSR && opcode <= OP_LOOKUPSWITCH) || opcode >= OP_GOTO_W;
}

bool method_code_agrees(uintptr_t method, const uint8_t *code, size_t size) {
    struct reader in = read_from(method, 0);
    while (read_next(&in) && (uint64_t)in.at < size) {
        uint8_t opcode = code[in.at];
        if (is_call(opcode) != is_call(in.opcode) ||
            instruction_size(in.code, (uint32_t)in.at, opcode) != in.next - (uint64_t)in.at)
            return false;
    }
    return in.next == size;
}

bool method_code_has_call(uintptr_t method) {
    struct reader in = read_from(method, 0);
    while (read_next(&in))
        if (is_call(in.opcode))
            return true;
    return in.next != in.size;
}

bool method_code_is_call(uintptr_t method, int bci) {
    struct reader in = read_from(method, bci);
    return read_next(&in) && is_call(in.opcode);
}

bool method_code_is_conditional(uintptr_t method, int bci) {
    struct reader in = read_from(method, bci);
    return read_next(&in) && is_conditional(in.opcode);
}

bool method_code_is_in_loop(uintptr_t method, int bci) {
    struct reader in = read_from(method, bci);
    while (read_next(&in))
        if (is_other_jump(in.opcode) || (in.target >= 0 && in.target <= bci))
            return true;
    return in.next != in.size;
}

/* Compilers give a block an exit for each way out. The last is in the handler of its exceptions,
 * which then loads the exception and throws it. */
bool method_code_is_in_synchronized(uintptr_t method, int bci) {
    int depth = 0;
    uint8_t before[2] = {0};
    for (struct reader in = read_from(method, 0); read_next(&in) && in.at <= bci;) {
        depth += in.opcode == OP_MONITORENTER;
        depth -= in.opcode == OP_ATHROW && before[1] == OP_MONITOREXIT;
        before[1] = before[0];
        before[0] = in.opcode;
    }
    return depth > 0;
}

/* The mark need not come first: another agent may have added code before it. */
int32_t method_code_timed_number(uintptr_t method) {
    uint32_t pushed = 0;
    int pushes = 0;
    for (struct reader in = read_from(method, 0); read_next(&in);) {
        if (in.opcode == OP_POP2 && pushes >= 2 && pushed >> TIMING_MARK_SHIFT == TIMING_MARK)
            return (int32_t)(pushed & ((1U << TIMING_MARK_SHIFT) - 1));
        pushes = in.opcode == OP_SIPUSH ? pushes + 1 : 0;
        if (pushes)
            pushed = pushed << 16 | be16toh(safe_fetch16(in.code + (uintptr_t)in.at + 1));
    }
    return -1;
}

bool method_code_are_exclusive(uintptr_t method, int first, int second) {
    int low = first < second ? first : second, high = first < second ? second : first;
    if (safe_fetch16(safe_fetch(method + vm.method_const) + vm.const_flags) & HAS_EXCEPTION_TABLE)
        return false;
    int64_t reached = low; /* The furthest that a jump has led, short of passing `high`. */
    for (struct reader in = read_from(method, low); read_next(&in) && in.at < high;) {
        if (is_other_jump(in.opcode) || (in.target >= 0 && in.target < low))
            return false;
        if (in.target > reached && in.target <= high)
            reached = in.target;
        bool leaves = in.opcode == OP_GOTO || in.opcode == OP_ATHROW ||
                      (in.opcode >= OP_IRETURN && in.opcode <= OP_RETURN);
        if (leaves && reached <= in.at)
            return true;
    }
    return false;
}

bool method_code_can_skip(uintptr_t method, int branch, int bci) {
    struct reader in = read_from(method, branch);
    return branch < bci && read_next(&in) && is_conditional(in.opcode) &&
           (bci < in.target || method_code_are_exclusive(method, (int)in.next, bci)) &&
           !method_code_is_in_loop(method, bci);
}
