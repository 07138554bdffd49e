/* Turns the agent's own memory faults into failed reads, and hands all others on. */
#pragma once
#include <stdbool.h>

/* Signal-safe; two system calls. Makes sure that the agent's handler is the first to get SIGSEGV
 * and SIGBUS. Any library can install its own at any time, so this comes before each piece of work
 * that uses fault_guard_run or safe_fetch.h. */
void fault_guard_install(void);

/* Signal-safe. Runs work(arg) and returns false if it faulted, in which case it was abandoned
 * midway. For foreign code that holds no lock; our own code uses safe_fetch.h. */
bool fault_guard_run(void (*work)(void *), void *arg);
