/* For the tests with real timers, which are linked with --wrap=__sigaction. The sanitizer must
 * install the timers' handler itself, so that it can put a signal off until its own code has been
 * left. */
#include <signal.h>

int sanitized_sigaction(int signal, const struct sigaction *action,
                        struct sigaction *old) __asm__("__wrap___sigaction");
int real_sigaction(int signal, const struct sigaction *action,
                   struct sigaction *old) __asm__("__real___sigaction");

int sanitized_sigaction(int signal, const struct sigaction *action, struct sigaction *old) {
    return (signal == SIGSEGV || signal == SIGBUS ? real_sigaction : sigaction)(signal, action,
                                                                                old);
}
