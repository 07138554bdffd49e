/* Finds out whether a seccomp filter would kill the process for a system call. That matters for
 * calls outside systemd's @system-service and Docker's default profile. Never in a signal
 * handler. */
#pragma once
#include "common/error.h"

/* Any thread. Whether the calling thread has a filter. */
bool seccomp_is_on(void);

/* The cached result for one system call. Set `make`, and leave the rest as zeros. */
struct seccomp_trial {
    void (*make)(void); /* Makes the call, and uses no other part of the C library. */
    long filters;       /* How many filters there were when the call was last tried. */
    bool has_survived;
};

/* Whether the calling thread is known to survive the system call. Filters can be added at any time,
 * so ask before each such call. Needs the private descriptor table; one thread at a time. */
bool seccomp_allows(struct seccomp_trial *trial, struct error *why);
