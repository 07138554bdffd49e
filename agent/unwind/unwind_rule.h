/* An unwind rule says how to find the caller from one instruction of native code. It is derived
 * from the DWARF unwind tables by libunwind, and fits in a word. */
#pragma once
#include "agent/arch/arch.h"
#include "agent/symbols/modules.h"

enum rule_kind {
    RULE_NONE = 1, /* There is no unwind information, or none that fits a rule. */
    /* The fields of the rule lead to the caller. */
    RULE_STEP,
    /* The outermost frame, which has no caller. */
    RULE_ROOT,
    RULE_SIGNAL, /* The frame that the kernel builds for a signal handler. */
};

enum rule_fp { FP_UNCHANGED, FP_SAVED_AT_SP, FP_SAVED_AT_FP };

/* The caller's sp is the register `base` plus `offset`; or, if `indirect`, the word at that address
 * plus `addend`. Unless `fp` is FP_UNCHANGED, the caller's fp is saved `fp_words` words from the
 * caller's sp or from this frame's fp. */
struct unwind_rule {
    unsigned kind : 3;
    unsigned base : 5;
    unsigned indirect : 1;
    unsigned addend : 8;
    unsigned fp : 2;
    signed fp_words : 13;
    unsigned return_place : ARCH_RETURN_PLACE_BITS; /* For arch_native_return_address. */
    signed offset : 32 - ARCH_RETURN_PLACE_BITS;
};

/* Sets libunwind up, unless that is done. No handler may be running. If memory is short, it warns,
 * and every rule is RULE_NONE. */
void unwind_rule_prepare(void);

/* Signal-safe. The rule for the instruction that holds pc, from a cache or else from libunwind,
 * which runs on the stack of RULE_STACK_SIZE bytes that ends at stack_top. */
enum { RULE_STACK_SIZE = 64 * 1024 };
struct unwind_rule unwind_rule_for(const struct module *module, uintptr_t pc, void *stack_top);

/* Signal-safe. The start of the function that holds pc, or 0. Not cached. */
uintptr_t unwind_rule_function_start(const struct module *module, uintptr_t pc, void *stack_top);

/* Empties the cache, whose keys are module ids, before those are given out afresh. No handler may
 * be running. */
void unwind_rule_forget_all(void);
