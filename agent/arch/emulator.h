/* Runs machine code ahead on paper, to see where it will return to. It follows only what moves
 * stack addresses about, and writes to nothing but itself. Signal-safe. */
#pragma once
#include "agent/arch/arch.h"

enum { EMULATOR_STORES = 48 };

struct emulator {
    uintptr_t registers[ARCH_REGISTERS]; /* By DWARF number; 0 where unknown. */
    uintptr_t stack_low, stack_high;     /* Memory reads as 0 outside the stack */
    uintptr_t thread_low, thread_high;   /* and the JavaThread. */
    uintptr_t target;                    /* Of the last STEP_BRANCH. */
    int32_t
        slot; /* The last STEP_JUMP_COMPUTED took its target from this offset in memory, or 0. */
    unsigned store_count;
    struct {
        uintptr_t address, value;
    } stores[EMULATOR_STORES];
};

enum step {
    STEP_PLAIN,
    STEP_CALL,          /* Taken to have returned. */
    STEP_BRANCH,        /* Not taken. */
    STEP_JUMP,          /* Taken. */
    STEP_JUMP_COMPUTED, /* Taken; pc is 0 unless the register's value is known. */
    STEP_RETURN,        /* Taken. */
    STEP_STUCK,         /* A trap, or not an instruction. */
};

enum step emulator_step(struct emulator *emulator);

/* A word of the stack, as the emulated code would find it. */
uintptr_t emulator_load(const struct emulator *emulator, uintptr_t address);

/* The caller, given that the code has just jumped to the start of another function. */
struct position emulator_tail_caller(const struct emulator *emulator);

static inline struct position emulator_position(const struct emulator *emulator) {
    const uintptr_t *registers = emulator->registers;
    return (struct position){registers[ARCH_PC], registers[ARCH_SP], registers[ARCH_FP]};
}
