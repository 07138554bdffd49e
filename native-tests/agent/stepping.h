/* Interrupts a function with a real signal after each of its instructions. */
#pragma once
#include "agent/arch/arch.h"
#include <signal.h>

static struct {
    void (*visit)(const ucontext_t *context);
    uintptr_t entry;
    struct position caller; /* Where the function will return to; its sp is 0 until it is called. */
} stepping;

#ifdef __aarch64__
#include "native-tests/agent/arch/aarch64/breakpoints.h"
#else
#include "native-tests/agent/arch/x86_64/trap_flag.h"
#endif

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
