/* perf's cpu-clock, for intervals below the kernel's tick. It counts only in user mode: signals
 * raised inside a system call would interrupt it. On a thread with the private descriptor table,
 * one at a time. */
#pragma once
#include "common/error.h"
#include <stdint.h>
#include <sys/types.h>

/* Whether this process may use it. Under a seccomp filter, that must be known to be safe. */
bool perf_check(struct error *err);

/* Starts sending the signal to a thread, with *descriptor as its si_fd. Returns what perf_close
 * takes, or NULL. No descriptor stays open: a mapped page keeps the event alive. */
void *perf_open(pid_t tid, int64_t period, int signal, int *descriptor);

/* Accepts NULL. */
void perf_close(void *page);
