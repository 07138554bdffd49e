/* cmocka catches SIGSEGV and SIGBUS anew for each test, which displaces the guard. */
#pragma once
#include "agent/capture/guard.h"
#include <stddef.h>

/* Call it at the start of each test that may fault. */
static inline void restore_guard(void) {
    static struct sigaction segv, bus;
    if (!segv.sa_sigaction) {
        guard_install();
        sigaction(SIGSEGV, NULL, &segv);
        sigaction(SIGBUS, NULL, &bus);
    }
    sigaction(SIGSEGV, &segv, NULL);
    sigaction(SIGBUS, &bus, NULL);
}
