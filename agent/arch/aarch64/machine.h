/* What portable code needs to know of arm64 at compile time. Include arch.h instead.
 * x86_64/machine.h says what each name means; the comments here say where a value comes from. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    /* Also under a kernel with 52 bits, which gives higher addresses only on request. */
    ARCH_ADDRESS_BITS = 48,
    ARCH_SMALLEST_PAGE = 4096,
    ARCH_LARGEST_PAGE = 65536,
    ARCH_CACHE_LINE = 64,
};

enum { ARCH_FP = 29, AARCH64_LR = 30, ARCH_SP = 31, ARCH_PC = 32, ARCH_REGISTERS = 33 };

enum {
    ARCH_STACK_ALIGNMENT = 16,
    ARCH_CALL_PUSH = 0,
    ARCH_RED_ZONE = 0,
    /* A siginfo_t, and then the ucontext_t. */
    ARCH_SIGNAL_PC_SLOT = 568,
    /* gcc puts the saved fp and return address below the locals. */
    ARCH_NATIVE_LINK_IS_AT_TOP = false,
};

/* From HotSpot's assembler_aarch64.hpp. */
enum { ARCH_THROWING_PC = 3, ARCH_CALLEE = 12, ARCH_BYTECODE_POINTER = 22, ARCH_THREAD = 28 };

static inline unsigned arch_sender_sp_register(int java_version) {
    return java_version < 20 ? 13 : 19;
}

/* From frame_aarch64.hpp. */
enum {
    ARCH_RETURN_SLOT = -8,
    ARCH_LINK_SLOT = -16,
    ARCH_FRAME_TOP = 16,
    ARCH_SENDER_SP_SLOT = -8,
    ARCH_LAST_SP_SLOT = -16,
    ARCH_METHOD_SLOT = -24,
    ARCH_LOCALS_SLOT = -64,
    ARCH_BYTECODE_SLOT = -72,
    ARCH_BYTECODE_SLOT_JDK8 = -56,
    ARCH_CALL_WRAPPER_SLOT = -64,
};

enum {
    ARCH_FRAME_OBJECT_PC = 8,
    ARCH_FRAME_OBJECT_FP = -16,
    ARCH_FRAME_OBJECT_SP = -8,
    ARCH_ANCHOR_SLACK = 64,
    /* A static call stub has eight instructions. */
    ARCH_METHOD_STUB_BYTES = 36,
    /* The expression stack has a register of its own, and sp stays below its greatest extent. */
    ARCH_INTERPRETER_RESERVES_STACK = true,
    /* From zAddress_aarch64.inline.hpp: the remap bits are inverted, and the shift is fixed. */
    ARCH_ZGC_REMAP_XOR = 15,
    ARCH_ZGC_ADDRESS_SHIFT = 16,
    ARCH_ZGC_SHIFT_PER_REMAP_BIT = 0,
};

/* The larger form of the class, from JDK 19 on, ends with the flag _sp_is_trusted. */
static inline uintptr_t arch_frame_object_end(uintptr_t size) {
    return size < 64 ? size : size - 8;
}

/* Only the processor knows which bits hold the signature: that depends on the kernel's address
 * size. `hint 7` is xpaclri, which does nothing where there is no pointer authentication. */
static inline uintptr_t arch_strip_return_address(uintptr_t saved) {
    register uintptr_t link __asm__("x30") = saved;
    __asm__("hint 7" : "+r"(link));
    return link;
}

#define ARCH_COUNTER_CLOCKSOURCE "arch_sys_counter"
static inline int64_t arch_read_counter(void) {
    int64_t ticks;
    /* Without the barrier, the processor may read the counter long before it gets here. */
    __asm__ volatile("isb\nmrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* A place is the number of a register, or ARCH_SP plus a count of words below the caller's sp. */
enum { ARCH_RETURN_PLACE_BITS = 13 };

static inline int arch_encode_return_place(uintptr_t slot, uintptr_t caller_sp) {
    uintptr_t below = caller_sp - slot, place = ARCH_SP + below / sizeof slot;
    if (slot < ARCH_SP)
        return (int)slot;
    return below && below % sizeof slot == 0 && place < 1U << ARCH_RETURN_PLACE_BITS ? (int)place
                                                                                     : -1;
}

static inline bool arch_is_return_in_register(unsigned place) { return place < ARCH_SP; }

/* DW_CFA_AARCH64_negate_ra_state. */
enum { ARCH_CFA_SIGNING_OPCODE = 0x2d };

#define AARCH64_GUARDED(load, value, address)       \
    __asm__ volatile("1: " load ", [%1]\n"          \
                     "2:\n" ARCH_RESUME_AFTER_FAULT \
                     : "+r"(value)                  \
                     : "r"(address))

static inline uint64_t aarch64_safe_fetch(uintptr_t address, unsigned size) {
    uint64_t value = 0;
    switch (size) {
    case 1:
        AARCH64_GUARDED("ldrb %w0", value, address);
        break;
    case 2:
        AARCH64_GUARDED("ldrh %w0", value, address);
        break;
    case 4:
        AARCH64_GUARDED("ldr %w0", value, address);
        break;
    default:
        AARCH64_GUARDED("ldr %0", value, address);
    }
    return value;
}

#define ARCH_SAFE_FETCH(type, address) \
    ((type)aarch64_safe_fetch((uintptr_t)(address), sizeof(type)))

static inline uintptr_t arch_native_return_address(unsigned place, uintptr_t caller_sp,
                                                   const uintptr_t *registers) {
    if (arch_is_return_in_register(place))
        return registers ? arch_strip_return_address(registers[place]) : 0;
    return arch_strip_return_address(
        ARCH_SAFE_FETCH(uint64_t, caller_sp - (place - ARCH_SP) * sizeof(uintptr_t)));
}
