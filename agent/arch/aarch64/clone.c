/* The system call clone on arm64. */
#include "agent/arch/arch.h"

/* The child inherits x5 and x6, which hold the function and the argument. */
__asm__(".text\n"
        ".balign 4\n"
        ".globl arch_clone\n"
        ".hidden arch_clone\n"
        ".type arch_clone, %function\n"
        "arch_clone:\n"
        ".cfi_startproc\n"
        "hint 34\n" /* bti c */
        "mov x5, x0\n"
        "mov x6, x1\n"
        "mov w0, w3\n"
        "mov x1, x2\n"
        "mov x8, 220\n" /* clone */
        "svc 0\n"
        "cbz x0, 1f\n"
        "ret\n"
        "1: .cfi_undefined x30\n"
        "mov x0, x6\n"
        "blr x5\n"
        "mov x0, 0\n"
        "mov x8, 93\n" /* exit */
        "svc 0\n"
        ".cfi_endproc\n"
        ".size arch_clone, . - arch_clone\n");
