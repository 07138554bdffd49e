/* Finds out what a thread's system call waits for, without waking the thread. It reads the links in
 * /proc and never follows them, so it holds none of the application's files open and touches no
 * file system that could hang. Any thread of the agent, never a signal handler. */
#pragma once
#include "agent/base/proc_task.h"
#include "agent/model/io_wait.h"
#include <limits.h>

/* What was read while the thread was asleep. It is only valid if the thread has not run meanwhile,
 * so it adds nothing to the table of targets yet. */
struct io_probe {
    struct io_wait io;
    pid_t tid;
    int fd;
    uint64_t socket;     /* Its inode, if the kernel has yet to be asked for its target. */
    char name[PATH_MAX]; /* Otherwise the target's name, or empty. */
};

/* `call` is what proc_task_read_blocked has just given for the thread. */
void io_probe_begin(struct io_probe *probe, pid_t tid, const struct system_call *call,
                    bool with_target);

/* The same for a virtual thread that waits for `fd`, in the table that the thread `tid` has. */
void io_probe_begin_unmounted(struct io_probe *probe, pid_t tid, int fd, bool with_target);

/* The thread may run again by now. For a socket that is new, this waits for another thread. */
struct io_wait io_probe_finish(const struct io_probe *probe);

size_t io_probe_memory(void);

/* At the end of a recording. Forgets the targets too. */
void io_probe_forget(void);
