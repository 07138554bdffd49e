/* Turns the agent's own memory faults into failed reads, and passes all other faults on. */
#pragma once
#include <stdbool.h>

/* Signal-safe; usually two system calls. Makes sure that the agent's handler is the first to get
 * SIGSEGV and SIGBUS. Any library can install its own at any time, so call this before each piece
 * of work that uses fault_guard_run or safe_fetch.h. */
void fault_guard_install(void);

/* Signal-safe. Runs work(arg). Returns false if the work faulted and was abandoned midway, or could
 * not start because 128 others are running. It is for foreign code that holds no lock; the agent's
 * own code uses safe_fetch.h. */
bool fault_guard_run(void (*work)(void *), void *arg);
