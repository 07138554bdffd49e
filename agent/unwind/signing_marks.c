#include "agent/unwind/signing_marks.h"

#include "agent/arch/safe_fetch.h"

/* The operands of DWARF's call frame instructions: a number of bytes, `n` for a number in LEB128,
 * and `b` for a block with its length. */
static const char *operands_of(uint8_t opcode) {
    enum { HAS_REGISTER_AND_OFFSET = 2, GNU_ARGS_SIZE = 0x2e, GNU_NEGATIVE_OFFSET = 0x2f };
    static const char standard[][3] = {"",   "8",  "1",  "2", "4",  "nn", "n", "n",
                                       "n",  "nn", "",   "",  "nn", "n",  "n", "b",
                                       "nb", "nn", "nn", "n", "nn", "nn", "nb"};
    if (opcode < sizeof standard / sizeof *standard)
        return standard[opcode];
    if (opcode >> 6 == HAS_REGISTER_AND_OFFSET || opcode == GNU_ARGS_SIZE)
        return "n";
    return opcode == GNU_NEGATIVE_OFFSET ? "nn" : "";
}

static uint32_t read_number(uintptr_t *at) {
    uint32_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
        byte = safe_fetch8((*at)++);
        value |= shift < 32 ? (byte & 0x7f) << shift : 0;
    }
    return value;
}

static uintptr_t next_instruction(uintptr_t at) {
    for (const char *operand = operands_of(safe_fetch8(at++)); *operand; operand++) {
        uint32_t number = *operand > '9' ? read_number(&at) : (uint32_t)(*operand - '0');
        at += *operand == 'n' ? 0 : number;
    }
    return at;
}

uint64_t signing_marks_hide(struct signing_marks *marks, uintptr_t address, uint64_t word) {
    if (address >= marks->end || address + sizeof word <= marks->start)
        return word;
    if (marks->next >= address + sizeof word)
        marks->next = marks->start;
    while (marks->next < address)
        marks->next = next_instruction(marks->next);
    for (uintptr_t at = marks->next, offset;
         (offset = at - address) < sizeof word && at < marks->end; at = next_instruction(at))
        if (safe_fetch8(at) == ARCH_CFA_SIGNING_OPCODE)
            word &= ~((uint64_t)UINT8_MAX << offset * 8);
    return word;
}
