/* Turns the agent's own memory faults into failed reads, and hands all others to the JVM. */
#pragma once
#include <signal.h>
#include <stdbool.h>

/* Puts a handler in front of the present ones for SIGSEGV and SIGBUS, once and for good. */
void guard_install(void);

/* Signal-safe. Runs work(arg) and returns false if it faulted, in which case it was abandoned
 * midway. For foreign code that holds no lock; our own code uses peek.h. */
bool guard_run(void (*work)(void *), void *arg);

/* sigaction(2) itself, even when the JDK's libjsig stands in front of it. */
int guard_sigaction(int signal, const struct sigaction *action, struct sigaction *old);
