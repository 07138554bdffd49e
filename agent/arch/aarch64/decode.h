/* Decodes the arm64 instructions that move addresses or control. Signal-safe. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { INSTRUCTION_BYTES = 4 };

/* Registers have their DWARF numbers. This one stands for xzr, and for any vector register: it
 * reads as 0, and what is written to it is lost. */
enum { NO_REGISTER = 0xff };

enum operation {
    OP_TRAP,     /* Or no instruction at all. */
    OP_OTHER,    /* Puts a value that is not tracked in `data`. */
    OP_CONSTANT, /* data = immediate */
    OP_INSERT,   /* movk: puts the 16 bits of `immediate` in `data`, at `shift`. */
    OP_LITERAL,  /* Loads `data` from the address `immediate`. */
    /* data = base OP operand, where the operand is immediate + (index << shift). */
    OP_ADD,
    OP_SUBTRACT,
    OP_AND,
    OP_OR,
    /* Of `data`, and `second` in the next word, at base + operand. */
    OP_LOAD,
    OP_STORE,
    /* To the address `immediate`, or in `base` unless that is NO_REGISTER. */
    OP_CALL,
    OP_JUMP,
    OP_BRANCH,
    OP_RETURN,
};

enum indexing { INDEX_OFFSET, INDEX_BEFORE, INDEX_AFTER /* These two update the base. */ };

struct instruction {
    enum operation operation;
    enum indexing indexing;
    bool wide;    /* Whether it works on whole general registers. */
    bool is_pair; /* Whether `second` counts. */
    uint8_t data, second, base, index, shift;
    int64_t immediate;
};

struct instruction decode(uintptr_t pc);

/* The constant that the instructions right before pc put in a register, or 0. */
uintptr_t decode_constant_before(uintptr_t pc, unsigned number);

/* Where the call or jump at pc goes, or 0 if that depends on more than the code. HotSpot reaches a
 * far target through a register that it has just loaded with a constant. */
uintptr_t decode_target(uintptr_t pc, const struct instruction *in);

/* The target of the trampoline at pc, or 0 if there is none. HotSpot puts one at the end of a
 * compiled method for each call whose target may be out of range. */
uintptr_t decode_trampoline(uintptr_t pc);
