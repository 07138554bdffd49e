/* Interrupts a function with a real signal after each of its instructions, by the trap flag. */
#pragma once
#include "agent/arch/arch.h"
#include <signal.h>

enum { TRAP_FLAG = 0x100 };

static struct {
    void (*visit)(const ucontext_t *context);
    uintptr_t entry;
    struct position caller; /* Where the function will return to; its sp is 0 until it is called. */
} stepping;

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

/* `visit` runs in a signal handler, so it should record what it finds and assert nothing. */
static inline void step_through(void (*function)(void), void (*visit)(const ucontext_t *)) {
    stepping.visit = visit;
    stepping.entry = (uintptr_t)function;
    stepping.caller = (struct position){0};
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = start_stepping, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGUSR2);
    void (*volatile never_inlined)(void) = function;
    never_inlined();
    stepping.visit = NULL;
}
