/* What the kernel says of this process's threads, in /proc/self/task. Without /proc, everything
 * here finds nothing. */
#pragma once
#include "agent/arch/arch.h"
#include <sys/types.h>

enum { OS_NAME_SIZE = 16 };

/* These four are for threads with the private descriptor table. The first, at the start of a
 * recording, warns of what is missing. */
void proc_task_check(void);

/* The number of threads, or 0. Much cheaper than a listing. */
long proc_task_count(void);

/* One thread at a time. Lists the threads; proc_task_next gives 0 after the last. */
void proc_task_rewind(void);
pid_t proc_task_next(void);

/* The rest are for any thread. */

/* Leaves `name` alone if the thread has ended. */
void proc_task_read_name(pid_t tid, char name[OS_NAME_SIZE]);

/* All the time that it has waited for a CPU, less the wait that it is in; -1 if unknown. */
int64_t proc_task_read_delay(pid_t tid);

/* Whether it is known not to block that signal. */
bool proc_task_takes_signal(pid_t tid, int signal);

/* The pending signals and timers of all of this user's processes, or 0. */
int64_t proc_task_read_queued_signals(void);

/* How many seccomp filters it has; -1 if unknown, as before Linux 5.9. */
long proc_task_count_filters(pid_t tid);

/* Whether it is known to be running, or waiting for a CPU. */
bool proc_task_is_runnable(pid_t tid);

/* Whether it is asleep in the kernel, and if so its pc and sp. They are 0 in a process that is not
 * dumpable. This does not wake it. */
bool proc_task_read_blocked(pid_t tid, struct position *at);
