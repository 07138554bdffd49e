/* Reads what the kernel says of this process's threads in /proc/self/task. Never in a signal
 * handler. Without /proc, each function gives its result for "unknown". */
#pragma once
#include "agent/arch/arch.h"
#include <sys/types.h>

enum { OS_NAME_SIZE = 16 };

/* This and the next three need the private descriptor table. Call this one at the start of a
 * recording: it opens the folder, and warns if /proc or schedstat is missing. */
void proc_task_check(void);

/* The number of threads, or 0 if unknown. Much cheaper than a listing. */
long proc_task_count(void);

/* These list the threads, for one caller at a time. proc_task_next gives 0 after the last. */
void proc_task_rewind(void);
pid_t proc_task_next(void);

/* The rest are for any thread. */

/* Signal-safe. From JDK 26, HotSpot drops the middle of a name that is too long for the kernel, as
 * in "C2 Comp..hread0". This gives the compilers' threads the names that they have in older JDKs.
 */
void proc_task_restore_name(char name[OS_NAME_SIZE]);

/* Restores the name too. Leaves `name` alone if the thread has ended. */
void proc_task_read_name(pid_t tid, char name[OS_NAME_SIZE]);

/* Totals for one thread, each -1 if unknown. */
struct schedule_statistics {
    int64_t delay; /* Nanoseconds of waiting for a CPU, without a wait that is still going on. */
    int64_t runs;  /* How often it has been given a CPU. */
};

struct schedule_statistics proc_task_read_schedule(pid_t tid);

/* How often a thread has left the CPU by blocking, and by being preempted; each -1 if unknown. */
struct context_switches {
    int64_t voluntary, involuntary;
};

struct context_switches proc_task_read_switches(pid_t tid);

/* The CPU that the thread runs on, waits for or last ran on; -1 if unknown. */
int proc_task_read_cpu(pid_t tid);

/* Whether the thread is known not to block the signal. */
bool proc_task_takes_signal(pid_t tid, int signal);

/* How many pending signals and timers all of this user's processes hold, or 0 if unknown. */
int64_t proc_task_read_queued_signals(void);

/* How many seccomp filters the thread has; -1 if unknown, as before Linux 5.9. */
long proc_task_count_filters(pid_t tid);

/* Whether the thread is known to be running, or waiting for a CPU. */
bool proc_task_is_runnable(pid_t tid);

struct system_call {
    long number;           /* -1 if the thread is in none, or if that is unknown. */
    uint64_t arguments[3]; /* The first of them. */
    bool is_hidden;        /* The kernel does not tell, as the process is not dumpable. */
};

/* Whether the thread is asleep in the kernel. If so, gives its pc and sp, which are 0 in a process
 * that is not dumpable, and its system call. This does not wake the thread. */
bool proc_task_read_blocked(pid_t tid, struct position *at, struct system_call *call);

/* What a descriptor in the thread's table links to, as in "pipe:[4711]"; empty if it is closed. */
void proc_task_read_descriptor(pid_t tid, int fd, char *link, size_t size);

enum { PROC_TASK_FILES = 32, PROC_TASK_PATH_SIZE = 32 };

/* The fields are private. */
struct proc_task_files {
    uint64_t uses;
    struct proc_task_file {
        char path[PROC_TASK_PATH_SIZE];
        int fd;
        uint64_t used;
    } of[PROC_TASK_FILES];
};

/* Opening a file costs more than reading it. From now on the caller, which must have the private
 * table, keeps those that it read last open in `files`, unless descriptors are scarce. Before it
 * ends, it must close them by calling this with NULL. */
void proc_task_keep_files(struct proc_task_files *files);
