/* System calls that a seccomp filter may answer by killing the process: those outside systemd's
 * @system-service and Docker's default profile. Never in a signal handler. */
#pragma once
#include "common/error.h"

/* Any thread. Whether it has a filter. */
bool seccomp_is_on(void);

/* What is known of one system call. It starts as all zeros but `make`. */
struct seccomp_trial {
    void (*make)(void); /* Makes the call, and uses no other part of the C library. */
    long filters;       /* How many there were when it was tried. */
    bool has_survived;
};

/* On a thread with the private descriptor table, one at a time. Whether that thread is known to
 * survive the call. Filters can be added at any time, so this comes before each. */
bool seccomp_allows(struct seccomp_trial *trial, struct error *why);
