/* Another process, as /proc describes it. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <dirent.h>
#include <sys/types.h>

enum { PROCESS_GROUPS_MAX = 256 };

struct process {
    pid_t pid;       /* In our pid namespace. */
    pid_t inner_pid; /* In its own pid namespace. */
    int proc;  /* /proc/PID, held open so that it never refers to a later process with that pid. */
    uid_t uid; /* The effective ids. */
    gid_t gid, groups[PROCESS_GROUPS_MAX];
    size_t group_count;
    char state; /* The letter that ps shows. */
    long threads;
    bool catches_quit;
};

/* Given the id of a thread, opens its process. Call process_close only after success. */
bool process_open(struct process *process, pid_t pid, struct error *err);
void process_close(struct process *process);

/* Opens the next process in a listing of /proc. Returns false at the end. */
bool process_next(DIR *listing, struct process *process);

/* Reads the fields again. Returns false if the process has ended. */
bool process_refresh(struct process *process);

/* Refuses a process that we may not control, or that is stopped and so cannot answer. */
bool process_check(const struct process *process, struct error *err);

/* The time since the process started, in nanoseconds. */
int64_t process_age(const struct process *process);

/* The name of its user, or else the uid. The text is valid until the next call. */
const char *process_user(const struct process *process);

/* Opens an entry of /proc/PID, or returns -1. */
int process_entry(const struct process *process, const char *name, int flags);

/* Reads an entry of /proc/PID, as process_read_fd does. */
bool process_read(const struct process *process, const char *name, struct buffer *text);

/* Replaces *text with up to 64 MB from `fd`, followed by a NUL that `size` does not count. Closes
 * `fd`, which may be -1. */
bool process_read_fd(int fd, struct buffer *text);

/* Whether the process shares our namespace of that kind, such as "pid". */
bool process_shares(const struct process *process, const char *kind);

/* If we are root, drops to the rights of the process's user until process_restore_user. Otherwise
 * both do nothing. Calls must not nest. On failure nothing has changed. On success both preserve
 * errno. */
bool process_assume_user(const struct process *process);
void process_restore_user(void);
