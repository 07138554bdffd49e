/* perf's cpu-clock event, for intervals below the kernel's tick. It fires only in user mode, since
 * a signal raised inside a system call would interrupt that call. perf_check and perf_open are for
 * one thread at a time, which has the private descriptor table. */
#pragma once
#include "common/error.h"
#include <stdint.h>
#include <sys/types.h>

/* Whether this process may use perf. Under a seccomp filter, perf_event_open is called only once it
 * is known not to kill the process. */
bool perf_check(struct error *err);

/* Starts sending the signal to a thread, with *descriptor as its si_fd. Returns the page for
 * perf_close, or NULL on failure. No descriptor stays open: the mapped page keeps the event alive.
 */
void *perf_open(pid_t tid, int64_t period, int signal, int *descriptor);

/* Any thread. Accepts NULL. */
void perf_close(void *page);
