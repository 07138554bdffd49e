/* What portable code needs to know of x86-64 at compile time. Include arch.h instead. The comments
 * state what each name must mean on any processor. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum {
    /* The bits of an address that mmap gives without a hint. Linux goes beyond that (to 56 bits
     * here, and from 48 to 52 on arm64) only for a caller that asks for a higher address. */
    ARCH_ADDRESS_BITS = 47,
    /* The range of page sizes that a kernel may have. Use getpagesize where it can be called. */
    ARCH_SMALLEST_PAGE = 4096,
    ARCH_LARGEST_PAGE = 4096,
    ARCH_CACHE_LINE = 64,
};

/* DWARF register numbers, as libunwind has them. ARCH_PC is the highest. */
enum { ARCH_FP = 6, ARCH_SP = 7, ARCH_PC = 16, ARCH_REGISTERS = 17 };

/* The calling convention, in bytes. */
enum {
    ARCH_STACK_ALIGNMENT = 16,
    /* What a call instruction takes from sp. It is 0 where there is a link register. */
    ARCH_CALL_PUSH = 8,
    /* The space below sp that a function may use, since signal handlers leave it alone. */
    ARCH_RED_ZONE = 128,
    /* From the sp of the kernel's signal frame to the saved pc of the interrupted code. */
    ARCH_SIGNAL_PC_SLOT = 168,
    /* Whether native code that keeps a frame pointer has its caller's sp ARCH_FRAME_TOP above it.
     */
    ARCH_NATIVE_LINK_IS_AT_TOP = true,
};

/* The registers in which HotSpot's generated code keeps things. */
enum {
    ARCH_THROWING_PC = 1,       /* The pc that threw, while an exception goes to the caller. */
    ARCH_CALLEE = 3,            /* The Method, on entry to the interpreter. */
    ARCH_BYTECODE_POINTER = 13, /* The current bytecode, in the interpreter. */
    ARCH_THREAD = 15,           /* The JavaThread. */
};

/* The register with the caller's sp, on entry to the interpreter. */
static inline unsigned arch_sender_sp_register(int java_version) {
    (void)java_version;
    return 13;
}

/* Byte offsets in the complete frames of HotSpot's generated code. */
enum {
    /* From the caller's sp to the saved return address, and to the caller's saved fp. */
    ARCH_RETURN_SLOT = -8,
    ARCH_LINK_SLOT = -16,
    /* From the fp of a frame that keeps one to the end of those two slots. */
    ARCH_FRAME_TOP = 16,
    /* From the fp of an interpreted frame. */
    ARCH_SENDER_SP_SLOT = -8,
    ARCH_LAST_SP_SLOT = -16,
    ARCH_METHOD_SLOT = -24,
    ARCH_LOCALS_SLOT = -56,
    ARCH_BYTECODE_SLOT = -64,
    ARCH_BYTECODE_SLOT_JDK8 = -56,
    /* From the fp of the call stub's frame to its JavaCallWrapper. */
    ARCH_CALL_WRAPPER_SLOT = -48,
};

/* More of HotSpot that differs between processors. */
enum {
    /* Offsets in its class `frame`: of pc from the object's start, of fp and sp from its end. */
    ARCH_FRAME_OBJECT_PC = 8,
    ARCH_FRAME_OBJECT_FP = -16,
    ARCH_FRAME_OBJECT_SP = -8,
    /* The most that generated code pushes between recording a frame anchor and calling C. */
    ARCH_ANCHOR_SLACK = 64,
    /* More than the length of the stubs at the end of a compiled method: one for each call of an
     * interpreted method, and the deoptimisation handler. */
    ARCH_METHOD_STUB_BYTES = 16,
    /* Whether an interpreted frame's sp lies below unused space, which its callee's frame takes. */
    ARCH_INTERPRETER_RESERVES_STACK = false,
    /* Generational ZGC: xor with the four remap bits of its good mask leaves just one bit set. */
    ARCH_ZGC_REMAP_XOR = 0,
    /* The address in its references begins right above the remap bit that is set. */
    ARCH_ZGC_ADDRESS_SHIFT = 13,
    ARCH_ZGC_SHIFT_PER_REMAP_BIT = 1,
};

/* The end from which those offsets count, in a `frame` of this size. */
static inline uintptr_t arch_frame_object_end(uintptr_t size) { return size; }

/* A saved return address as a plain address of code: without a signature, if it has one. */
static inline uintptr_t arch_strip_return_address(uintptr_t saved) { return saved; }

/* A counter that rises at a constant rate, and the kernel's name for it as a clock source. */
#define ARCH_COUNTER_CLOCKSOURCE "tsc"
static inline int64_t arch_read_counter(void) { return (int64_t)__builtin_ia32_rdtsc(); }

/* An unwind rule has this many bits to say where a native frame has its return address. */
enum { ARCH_RETURN_PLACE_BITS = 1 };

/* Encodes that the return address is saved at `slot`, or is in the register of that number if
 * `slot` is below ARCH_REGISTERS. Returns -1 if the bits cannot say so. */
static inline int arch_encode_return_place(uintptr_t slot, uintptr_t caller_sp) {
    return slot == caller_sp - ARCH_CALL_PUSH ? 0 : -1;
}

static inline bool arch_is_return_in_register(unsigned place) {
    (void)place;
    return false;
}

/* The call frame instruction which says that the return address is signed from there on, or 0. */
enum { ARCH_CFA_SIGNING_OPCODE = 0 };

/* A load that gives 0 instead of faulting, and costs no more than a plain one. The compiler keeps
 * these in order with each other and with fences. The processor need not, without a fence. */
#define ARCH_SAFE_FETCH(type, address)                  \
    __extension__({                                     \
        type value_ = 0;                                \
        __asm__ volatile("1: mov (%1), %0\n"            \
                         "2:\n" ARCH_RESUME_AFTER_FAULT \
                         : "+r"(value_)                 \
                         : "r"((uintptr_t)(address)));  \
        value_;                                         \
    })

/* The return address of a native frame, or 0 if it cannot be read. `place` is from
 * arch_encode_return_place. `registers` are the frame's own by DWARF number, or NULL if unknown. */
static inline uintptr_t arch_native_return_address(unsigned place, uintptr_t caller_sp,
                                                   const uintptr_t *registers) {
    (void)place, (void)registers;
    return ARCH_SAFE_FETCH(uint64_t, caller_sp - ARCH_CALL_PUSH);
}
