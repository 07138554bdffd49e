/* Single steps on arm64, where a process cannot set its own trap flag: a breakpoint goes wherever
 * control can get next, and the processor decides. Include stepping.h instead. */
#pragma once
#include "agent/arch/aarch64/decode.h"
#include <sys/mman.h>
#include <unistd.h>

static struct breakpoint {
    uintptr_t address;
    uint32_t replaced;
} breakpoints[2];
static unsigned breakpoint_count;

static inline uint32_t replace_instruction(uintptr_t address, uint32_t word) {
    size_t page = (size_t)getpagesize();
    uint32_t *code = (uint32_t *)address, old = *code;
    mprotect((void *)(address - address % page), page, PROT_READ | PROT_WRITE | PROT_EXEC);
    *code = word;
    __builtin___clear_cache((char *)code, (char *)(code + 1));
    return old;
}

static inline void add_breakpoint(uintptr_t address) {
    const uint32_t brk = 0xd4200000;
    breakpoints[breakpoint_count++] =
        (struct breakpoint){address, replace_instruction(address, brk)};
}

static inline void on_step(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    while (breakpoint_count > 0) {
        breakpoint_count--;
        replace_instruction(breakpoints[breakpoint_count].address,
                            breakpoints[breakpoint_count].replaced);
    }
    struct position at = arch_position(context);
    if (!stepping.caller.sp)
        stepping.caller = (struct position){arch_register(context, AARCH64_LR), at.sp, at.fp};
    if (at.pc == stepping.caller.pc)
        return;
    stepping.visit(context);
    struct instruction in = decode(at.pc);
    if (in.operation < OP_CALL || in.operation == OP_BRANCH)
        add_breakpoint(at.pc + INSTRUCTION_BYTES);
    if (in.operation >= OP_CALL)
        add_breakpoint(in.base == NO_REGISTER
                           ? (uintptr_t)in.immediate
                           : arch_strip_return_address(arch_register(context, in.base)));
}

static inline void start_stepping(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info, (void)context;
    add_breakpoint(stepping.entry);
}
