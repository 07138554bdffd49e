/* Registers, guarded copies and stack switching on arm64. */
#include "agent/arch/safe_fetch.h"
#include <signal.h>

/* In the kernel's signal frame, x0 to x30, sp and pc follow each other, as DWARF numbers them. */
enum { SAVED_REGISTERS = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) };
_Static_assert(SAVED_REGISTERS + ARCH_PC * sizeof(uintptr_t) == ARCH_SIGNAL_PC_SLOT,
               "the signal frame is a siginfo_t and a ucontext_t");

struct position arch_position(const ucontext_t *context) {
    const mcontext_t *saved = &context->uc_mcontext;
    return (struct position){saved->pc, saved->sp, saved->regs[ARCH_FP]};
}

void arch_set_position(ucontext_t *context, struct position position) {
    context->uc_mcontext.pc = position.pc;
    context->uc_mcontext.sp = position.sp;
    context->uc_mcontext.regs[ARCH_FP] = position.fp;
}

uintptr_t arch_register(const ucontext_t *context, unsigned number) {
    const mcontext_t *saved = &context->uc_mcontext;
    return number == ARCH_PC ? saved->pc : number == ARCH_SP ? saved->sp : saved->regs[number];
}

static uintptr_t saved_register(uintptr_t sp, unsigned number) {
    return safe_fetch(sp + SAVED_REGISTERS + number * sizeof(uintptr_t));
}

struct position arch_interrupted_position(uintptr_t sp) {
    return (struct position){saved_register(sp, ARCH_PC), saved_register(sp, ARCH_SP),
                             saved_register(sp, ARCH_FP)};
}

/* The kernel leaves the unwind information out of its trampoline, and expects unwinders to know
 * the two instructions: `mov x8, __NR_rt_sigreturn` and `svc 0`. */
bool arch_read_signal_frame(struct position at, uintptr_t registers[ARCH_REGISTERS]) {
    const uint32_t move = 0xd2801168, call = 0xd4000001;
    uintptr_t start = safe_fetch32(at.pc) == call ? at.pc - sizeof move : at.pc;
    return safe_fetch32(start) == move && safe_fetch32(start + sizeof move) == call &&
           safe_fetch_bytes(registers, at.sp + SAVED_REGISTERS, ARCH_REGISTERS * sizeof *registers);
}

/* Only the load is guarded. A fault skips the rest of its loop, and so leaves count above 0. */
#define COPY_BY(size, load, store)                                                               \
    __asm__ volatile("3: cmp %[count], " size "\n"                                               \
                     "b.lo 2f\n"                                                                 \
                     "1: " load ", [%[from]]\n" store ", [%[to]], " size "\n"                    \
                     "add %[from], %[from], " size "\n"                                          \
                     "sub %[count], %[count], " size "\n"                                        \
                     "b 3b\n"                                                                    \
                     "2:\n" ARCH_RESUME_AFTER_FAULT                                              \
                     : [to] "+r"(to), [from] "+r"(from), [count] "+r"(count), [data] "=&r"(data) \
                     :                                                                           \
                     : "cc", "memory")

bool arch_copy(void *to, uintptr_t from, size_t count) {
    uint64_t data;
    COPY_BY("8", "ldr %[data]", "str %[data]");
    if (count < sizeof data)
        COPY_BY("1", "ldrb %w[data]", "strb %w[data]");
    return count == 0;
}

__asm__(".text\n"
        ".balign 4\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, %function\n"
        "arch_call_on_stack:\n"
        ".cfi_startproc\n"
        "hint 34\n" /* bti c */
        "stp x29, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x29, -16\n"
        ".cfi_offset x30, -8\n"
        "mov x29, sp\n"
        ".cfi_def_cfa_register x29\n"
        "mov sp, x2\n"
        "mov x2, x0\n"
        "mov x0, x1\n"
        "blr x2\n"
        "mov sp, x29\n"
        ".cfi_def_cfa_register sp\n"
        "ldp x29, x30, [sp], 16\n"
        ".cfi_def_cfa_offset 0\n"
        ".cfi_restore x29\n"
        ".cfi_restore x30\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n");
