/* The system call clone on x86-64. */
#include "agent/arch/arch.h"

/* The child inherits r8 and r9, which hold the argument and the function. */
__asm__(".text\n"
        ".globl arch_clone\n"
        ".hidden arch_clone\n"
        ".type arch_clone, @function\n"
        "arch_clone:\n"
        ".cfi_startproc\n"
        "mov %r8, %r10\n"
        "mov %rdi, %r9\n"
        "mov %rsi, %r8\n"
        "mov %ecx, %edi\n"
        "mov %rdx, %rsi\n"
        "mov $56, %eax\n" /* clone */
        "syscall\n"
        "test %eax, %eax\n"
        "jz 1f\n"
        "ret\n"
        "1: .cfi_undefined %rip\n"
        "mov %r8, %rdi\n"
        "call *%r9\n"
        "xor %edi, %edi\n"
        "mov $60, %eax\n" /* exit */
        "syscall\n"
        ".cfi_endproc\n"
        ".size arch_clone, . - arch_clone\n");
