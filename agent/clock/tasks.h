/* What the kernel says of this process's threads, in /proc/self/task. Without /proc, everything
 * here finds nothing. */
#pragma once
#include "agent/capture/arch/arch.h"
#include "agent/clock/threads.h"

/* These four are for threads with the private descriptor table. The first, at the start of a
 * recording, warns of what is missing. */
void tasks_check(void);

/* The number of threads, or 0. Much cheaper than a listing. */
long tasks_count(void);

/* One thread at a time. Lists the threads; tasks_next gives 0 after the last. */
void tasks_rewind(void);
pid_t tasks_next(void);

/* The rest are for any thread. */

/* Leaves `name` alone if the thread has ended. */
void tasks_read_name(pid_t tid, char name[OS_NAME_SIZE]);

/* All the time that it has waited for a CPU, less the wait that it is in; -1 if unknown. */
int64_t tasks_read_delay(pid_t tid);

/* Whether it is known not to block that signal. */
bool tasks_takes_signal(pid_t tid, int signal);

/* The pending signals and timers of all of this user's processes, or 0. */
int64_t tasks_read_queued_signals(void);

/* How many seccomp filters it has; -1 if unknown, as before Linux 5.9. */
long tasks_count_filters(pid_t tid);

/* Whether it is known to be running, or waiting for a CPU. */
bool tasks_is_runnable(pid_t tid);

/* Whether it is asleep in the kernel, and if so its pc and sp. They are 0 in a process that is not
 * dumpable. This does not wake it. */
bool tasks_read_blocked(pid_t tid, struct position *at);
