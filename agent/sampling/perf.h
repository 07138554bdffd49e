/* perf's cpu-clock event, which does not depend on the kernel's tick. It fires only in user mode,
 * since a signal raised inside a system call would interrupt that call. Unless a function says
 * otherwise, it is for one thread at a time, which has the private descriptor table. */
#pragma once
#include "common/error.h"
#include <stdint.h>
#include <sys/types.h>

/* Whether this process may use perf. Under a seccomp filter, perf_event_open is called only once it
 * is known not to kill the process. */
bool perf_check(struct error *err);

/* Starts sending the signal to a thread. Returns the event's descriptor in the private table, which
 * is the signals' si_fd; or -1, with the reason in *why unless the thread has ended. */
int perf_open(pid_t tid, int64_t period, int signal, struct error *why);

/* The next signal comes after a whole new period. */
bool perf_set_period(int descriptor, int64_t period);

/* Any thread. One without the private table waits for another that has it. */
void perf_close(int descriptor);
