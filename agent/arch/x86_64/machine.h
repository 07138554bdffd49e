/* What portable code needs to know of x86-64 at compile time. Include arch.h instead. */
#pragma once
#include <stdint.h>

/* DWARF register numbers. */
enum { ARCH_FP = 6, ARCH_SP = 7, ARCH_PC = 16, ARCH_REGISTERS = 17 };

/* What HotSpot keeps in registers. */
enum {
    ARCH_THROWING_PC = 1,       /* While an exception is passed up. */
    ARCH_CALLEE = 3,            /* The Method, on the way into the interpreter, */
    ARCH_SENDER_SP = 13,        /* and its caller's sp. */
    ARCH_BYTECODE_POINTER = 13, /* In the interpreter. */
    ARCH_THREAD = 15,
};

/* Byte offsets in frames. */
enum {
    /* From a caller's sp, to what its callee saved. */
    ARCH_RETURN_SLOT = -8,
    ARCH_LINK_SLOT = -16,
    /* From the fp of an interpreted frame or the call stub's. */
    ARCH_FRAME_TOP = 16,
    ARCH_SENDER_SP_SLOT = -8,
    ARCH_LAST_SP_SLOT = -16,
    ARCH_METHOD_SLOT = -24,
    ARCH_LOCALS_SLOT = -56,
    ARCH_BYTECODE_SLOT = -64,
    ARCH_BYTECODE_SLOT_JDK8 = -56,
    ARCH_CALL_WRAPPER_SLOT = -48,
    /* In HotSpot's class `frame`: pc from its start, the others from its end. */
    ARCH_FRAME_OBJECT_PC = 8,
    ARCH_FRAME_OBJECT_FP = -16,
    ARCH_FRAME_OBJECT_SP = -8,
    /* From the sp of a signal frame, to the interrupted pc. */
    ARCH_SIGNAL_PC_SLOT = 168,
    /* Below sp, but safe from signals. */
    ARCH_RED_ZONE = 128,
};

/* The file of libunwind's generic interface, and its prefix for functions. */
#define ARCH_UNWIND_LIBRARY "libunwind-x86_64.so.8"
#define ARCH_UNWIND_PREFIX "_Ux86_64_"

/* Records that a fault at label 1 resumes at label 2. */
#define ARCH_RESUME_AFTER_FAULT            \
    ".pushsection sampler_peeks, \"aR\"\n" \
    ".balign 4\n"                          \
    ".long 1b - ., 2b - .\n"               \
    ".popsection\n"

/* A load that gives 0 instead of faulting, and costs no more than a plain one. */
#define ARCH_SAFE_FETCH(type, address)                  \
    __extension__({                                     \
        type value_ = 0;                                \
        __asm__ volatile("1: mov (%1), %0\n"            \
                         "2:\n" ARCH_RESUME_AFTER_FAULT \
                         : "+r"(value_)                 \
                         : "r"((uintptr_t)(address)));  \
        value_;                                         \
    })
