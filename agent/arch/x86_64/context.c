/* Registers, guarded copies and stack switching on x86-64. */
#include "agent/arch/arch.h"

struct position arch_position(const ucontext_t *context) {
    return (struct position){arch_register(context, ARCH_PC), arch_register(context, ARCH_SP),
                             arch_register(context, ARCH_FP)};
}

void arch_set_position(ucontext_t *context, struct position position) {
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)position.pc;
    context->uc_mcontext.gregs[REG_RSP] = (greg_t)position.sp;
    context->uc_mcontext.gregs[REG_RBP] = (greg_t)position.fp;
}

uintptr_t arch_register(const ucontext_t *context, unsigned number) {
    static const uint8_t slots[ARCH_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return (uintptr_t)context->uc_mcontext.gregs[slots[number]];
}

struct position arch_interrupted_position(uintptr_t sp) {
    uintptr_t saved = sp + offsetof(ucontext_t, uc_mcontext.gregs);
    return (struct position){ARCH_SAFE_FETCH(uint64_t, saved + REG_RIP * sizeof(greg_t)),
                             ARCH_SAFE_FETCH(uint64_t, saved + REG_RSP * sizeof(greg_t)),
                             ARCH_SAFE_FETCH(uint64_t, saved + REG_RBP * sizeof(greg_t))};
}

/* The C library's trampoline has unwind information. */
bool arch_read_signal_frame(struct position at, uintptr_t registers[ARCH_REGISTERS]) {
    (void)at, (void)registers;
    return false;
}

bool arch_copy(void *to, uintptr_t from, size_t count) {
    __asm__ volatile("1: rep movsb\n"
                     "2:\n" ARCH_RESUME_AFTER_FAULT
                     : "+D"(to), "+S"(from), "+c"(count)
                     :
                     : "memory");
    return count == 0;
}

__asm__(".text\n"
        ".globl arch_call_on_stack\n"
        ".hidden arch_call_on_stack\n"
        ".type arch_call_on_stack, @function\n"
        "arch_call_on_stack:\n"
        ".cfi_startproc\n"
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "mov %rdi, %rax\n"
        "mov %rsi, %rdi\n"
        "call *%rax\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size arch_call_on_stack, . - arch_call_on_stack\n");
