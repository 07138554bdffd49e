/* What portable code needs to know of x86-64 at compile time. Include arch.h instead. */
#pragma once
#include <stdint.h>

/* DWARF register numbers. HotSpot's interpreter keeps its bytecode pointer in r13. */
enum { ARCH_FP = 6, ARCH_SP = 7, ARCH_BYTECODE_POINTER = 13, ARCH_PC = 16, ARCH_REGISTERS = 17 };

/* Records that a fault at label 1 resumes at label 2. */
#define ARCH_RESUME_AFTER_FAULT            \
    ".pushsection sampler_peeks, \"aR\"\n" \
    ".balign 4\n"                          \
    ".long 1b - ., 2b - .\n"               \
    ".popsection\n"

/* A load that gives 0 instead of faulting, and costs no more than a plain one. */
#define ARCH_PEEK(type, address)                        \
    __extension__({                                     \
        type value_ = 0;                                \
        __asm__ volatile("1: mov (%1), %0\n"            \
                         "2:\n" ARCH_RESUME_AFTER_FAULT \
                         : "+r"(value_)                 \
                         : "r"((uintptr_t)(address)));  \
        value_;                                         \
    })
