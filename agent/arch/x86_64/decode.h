/* Splits x86-64 machine code into instructions. Signal-safe. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { NO_REGISTER = 0xff, TWO_BYTE_OPCODE = 0x100, OTHER_OPCODE = 0x200 };

struct instruction {
    unsigned length;
    unsigned opcode; /* One byte, TWO_BYTE_OPCODE plus the byte after 0F, or OTHER_OPCODE. */
    bool wide;       /* REX.W */
    bool in_memory;  /* The r/m operand is base + index + displacement, not the register `base`. */
    uint8_t reg;     /* Registers are numbered as instructions encode them. */
    uint8_t base;    /* Also the register within an opcode such as push's. */
    uint8_t index;
    int32_t displacement;
    int64_t immediate;
};

/* Returns false if the bytes at pc are no instruction that the decoder knows. */
bool decode(uintptr_t pc, struct instruction *out);
