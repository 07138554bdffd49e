/* Keeps a filter in front of all handlers for SIGSEGV and SIGBUS, whoever installs one and
 * whenever. A fault that the filter declines goes to the handler that would have had it without the
 * agent. */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* Returns true if the filter has handled the fault. It may also leave by siglongjmp. */
typedef bool fault_filter(ucontext_t *context);

/* Signal-safe. Puts the filter in front, unless it is there already. Every call must pass the same
 * filter. */
void fault_chain_install(fault_filter *filter);

/* Names HotSpot's JVM_handle_linux_signal as the fallback. It gets each fault that the installed
 * handlers only pass around in a circle. */
typedef int jvm_fault_handler(int signal, siginfo_t *info, void *context, int must_handle);
void fault_chain_set_fallback(jvm_fault_handler *handler);

/* sigaction(2), but past the JDK's libjsig, which interposes it. Signal-safe. */
int libc_sigaction(int signal, const struct sigaction *action, struct sigaction *old);
