/* Single steps on x86-64, by the trap flag. Include stepping.h instead. */
#pragma once

enum { TRAP_FLAG = 0x100 };

static inline void on_step(int signal, siginfo_t *info, void *raw) {
    (void)signal, (void)info;
    ucontext_t *context = raw;
    struct position at = arch_position(context);
    if (!stepping.caller.sp && at.pc == stepping.entry)
        stepping.caller = (struct position){*(uintptr_t *)at.sp, at.sp + sizeof at.pc, at.fp};
    if (at.pc == stepping.caller.pc)
        context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    else if (stepping.caller.sp)
        stepping.visit(context);
}

static inline void start_stepping(int signal, siginfo_t *info, void *context) {
    (void)signal, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}
