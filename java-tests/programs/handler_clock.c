/* In LD_PRELOAD, this measures the CPU time of the agent's signal handler from outside, and prints
 * it at exit. The agent installs its handler through glibc's second name for sigaction. */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

#include "burn.h"

static void (*_Atomic handler)(int, siginfo_t *, void *);
static _Atomic int64_t total;

static void measure(int signal, siginfo_t *info, void *context) {
    int64_t start = cpu_nanos();
    handler(signal, info, context);
    total += cpu_nanos() - start;
}

int install(int signal, const struct sigaction *action,
            struct sigaction *old) __asm__("__sigaction");

int install(int signal, const struct sigaction *action, struct sigaction *old) {
    struct sigaction wrapped;
    if (signal == SIGURG && action) {
        handler = action->sa_sigaction;
        wrapped = *action;
        wrapped.sa_sigaction = measure;
        action = &wrapped;
    }
    int result = sigaction(signal, action, old);
    if (result == 0 && old && old->sa_sigaction == measure)
        old->sa_sigaction = handler;
    return result;
}

__attribute__((destructor)) static void print_total(void) {
    if (handler)
        printf("handler_ns=%lld\n", (long long)total);
}
