/* Keeps a filter in front of all handlers for SIGSEGV and SIGBUS, whoever installs one and
 * whenever. Each fault that the filter declines takes the way that it would have taken without it.
 */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* Returns true if it has dealt with the fault. It need not return. */
typedef bool fault_filter(ucontext_t *context);

/* Signal-safe. Puts the filter in front, unless it is there. It is the same in every call. */
void fault_chain_lead(fault_filter *filter);

/* HotSpot's JVM_handle_linux_signal. It gets the faults that the handlers only pass in a circle. */
typedef int jvm_fault_handler(int signal, siginfo_t *info, void *context, int must_handle);
void fault_chain_end_in(jvm_fault_handler *handler);

/* sigaction(2) itself, under glibc's second name for it, which the JDK's libjsig does not replace.
 */
extern int libc_sigaction(int signal, const struct sigaction *action,
                          struct sigaction *old) __asm__("__sigaction");
