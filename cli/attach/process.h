/* Another process, as /proc describes it. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include <dirent.h>
#include <sys/types.h>

enum { PROCESS_GROUPS_MAX = 256 };

struct process {
    pid_t pid;       /* As we know it. */
    pid_t inner_pid; /* As it knows itself. */
    int proc;        /* Its folder in /proc, which no later process with its pid inherits. */
    uid_t uid;       /* The effective ids. */
    gid_t gid, groups[PROCESS_GROUPS_MAX];
    size_t group_count;
    char state; /* The letter that ps shows. */
    long threads;
    bool catches_quit;
};

/* A thread's id stands for its process. Call process_close only after success. */
bool process_open(struct process *process, pid_t pid, struct error *err);
void process_close(struct process *process);

/* Opens the next process in a listing of /proc. Returns false at the end. */
bool process_next(DIR *listing, struct process *process);

/* Reads the fields again. Returns false if the process has ended. */
bool process_refresh(struct process *process);

/* Refuses a process that we may not control, or that is stopped and so cannot answer. */
bool process_check(const struct process *process, struct error *err);

/* In nanoseconds. */
int64_t process_age(const struct process *process);

/* The name of its user, or the number. Lasts until the next call. */
const char *process_user(const struct process *process);

/* Opens an entry of its folder in /proc, or returns -1. */
int process_entry(const struct process *process, const char *name, int flags);

/* Reads such an entry, as process_read_fd does. */
bool process_read(const struct process *process, const char *name, struct buffer *text);

/* Replaces *text with up to 64 MB from the descriptor, which it closes, and may be -1. A NUL that
 * `size` leaves out follows the bytes. */
bool process_read_fd(int fd, struct buffer *text);

/* Whether it is in our namespace of that kind, such as "pid". */
bool process_shares(const struct process *process, const char *kind);

/* From here to process_restore_user, root has only the rights of the process's user. For anyone
 * else these do nothing. They do not nest. On failure nothing has changed; success keeps errno. */
bool process_assume_user(const struct process *process);
void process_restore_user(void);
