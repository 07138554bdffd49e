/* Registers, guarded loads and stack switching on x86-64. */
#include "agent/arch/arch.h"

/* The linker defines the bounds of the section that ARCH_RESUME_AFTER_FAULT fills. Each entry is
 * two self-relative addresses: of a load, and of where to resume if it faults. */
extern const int32_t safe_fetches_start[] __asm__("__start_sampler_safe_fetches")
    __attribute__((visibility("hidden")));
extern const int32_t safe_fetches_end[] __asm__("__stop_sampler_safe_fetches")
    __attribute__((visibility("hidden")));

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

bool arch_copy(void *to, uintptr_t from, size_t count) {
    __asm__ volatile("1: rep movsb\n"
                     "2:\n" ARCH_RESUME_AFTER_FAULT
                     : "+D"(to), "+S"(from), "+c"(count)
                     :
                     : "memory");
    return count == 0;
}

static uintptr_t relative(const int32_t *word) {
    return (uintptr_t)word + (uintptr_t)(intptr_t)*word;
}

bool arch_recover_safe_fetch(ucontext_t *context) {
    /* The JVM's generated code faults often and on purpose, so rule such faults out quickly. */
    extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
    uintptr_t pc = arch_register(context, ARCH_PC);
    if (pc < (uintptr_t)library_start || pc > (uintptr_t)safe_fetches_end)
        return false;
    for (const int32_t *entry = safe_fetches_start; entry != safe_fetches_end; entry += 2) {
        if (relative(entry) == pc) {
            context->uc_mcontext.gregs[REG_RIP] = (greg_t)relative(entry + 1);
            return true;
        }
    }
    return false;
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
