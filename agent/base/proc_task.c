#include "agent/base/proc_task.h"

#include "agent/base/agent_thread.h"
#include "agent/base/log.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STATUS_SIZE = 8192 };

/* /proc/self/task. It is never closed: in the private table, it costs the application nothing. */
static _Atomic(DIR *) listing;

/* Needs the private descriptor table. Returns NULL if /proc is not mounted. */
static DIR *get_folder(void) {
    DIR *folder = listing, *other = NULL;
    if (!folder && (folder = opendir("/proc/self/task")) &&
        !atomic_compare_exchange_strong(&listing, &other, folder)) {
        closedir(folder);
        return other;
    }
    return folder;
}

void proc_task_check(void) {
    if (!get_folder())
        log_warning("/proc/self/task: %s; only running Java threads are sampled unless /proc is "
                    "mounted",
                    strerror(errno));
    else if (proc_task_read_schedule(getpid()).delay < 0)
        LOG_WARNING_ONCE("/proc/self/schedstat is missing, so part of the time spent waiting for a "
                         "CPU counts as blocked; use a kernel with CONFIG_SCHED_INFO");
}

long proc_task_count(void) {
    struct stat status;
    DIR *folder = listing;
    return folder && !fstat(dirfd(folder), &status) ? (long)status.st_nlink - 2 : 0;
}

void proc_task_rewind(void) {
    DIR *folder = listing;
    if (folder)
        rewinddir(folder);
}

pid_t proc_task_next(void) {
    DIR *folder = listing;
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;)
        if (entry->d_name[0] != '.')
            return (pid_t)strtol(entry->d_name, NULL, 10);
    return 0;
}

static _Thread_local struct proc_task_files *kept;

void proc_task_keep_files(struct proc_task_files *files) {
    for (int i = 0; kept && i < PROC_TASK_FILES; i++)
        if (*kept->of[i].path)
            close(kept->of[i].fd);
    struct rlimit limit;
    bool has_room = !getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur / 16 >= PROC_TASK_FILES;
    kept = has_room ? files : NULL;
    if (kept)
        *kept = (struct proc_task_files){0};
}

struct reading {
    char path[PROC_TASK_PATH_SIZE];
    char *text;
    size_t size;
    ssize_t length;
};

/* The entry with that path, or else the one that was used longest ago. */
static struct proc_task_file *find_kept(const char *path) {
    struct proc_task_file *found = kept->of;
    for (struct proc_task_file *file = kept->of; file < kept->of + PROC_TASK_FILES; file++) {
        if (memcmp(file->path, path, sizeof file->path) == 0) {
            found = file;
            break;
        }
        found = file->used < found->used ? file : found;
    }
    found->used = ++kept->uses;
    return found;
}

/* A kept file stays that of its thread. Once that has ended, reading fails, and the path may be
 * another's. */
static void read_privately(void *argument) {
    struct reading *reading = argument;
    struct proc_task_file *file = kept ? find_kept(reading->path) : NULL;
    if (file && strcmp(file->path, reading->path) == 0 &&
        (reading->length = pread(file->fd, reading->text, reading->size, 0)) > 0)
        return;
    DIR *folder = get_folder();
    int fd = folder ? openat(dirfd(folder), reading->path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    reading->length = read(fd, reading->text, reading->size);
    if (!file || *file->path)
        close(file ? file->fd : fd);
    if (file) {
        file->fd = fd;
        memcpy(file->path, reading->path, sizeof file->path);
    }
}

/* Reads a short file in the thread's folder, and drops the final newline. */
static bool read_line(pid_t tid, const char *file, char *line, size_t size) {
    struct reading reading = {.text = line, .size = size};
    struct error unused;
    snprintf(reading.path, sizeof reading.path, "%d/%s", tid, file);
    agent_thread_call_private(read_privately, &reading, &unused);
    if (reading.length > 0)
        line[reading.length - 1] = '\0';
    return reading.length > 0;
}

/* Parses the number that follows `key` in the text of a status file. */
static bool parse_status(const char *text, const char *key, int base, uint64_t *number) {
    const char *row = strstr(text, key);
    *number = row ? strtoull(row + strlen(key), NULL, base) : 0;
    return row != NULL;
}

static bool read_status(pid_t tid, const char *key, int base, uint64_t *number) {
    char text[STATUS_SIZE];
    return parse_status(read_line(tid, "status", text, sizeof text) ? text : "", key, base, number);
}

/* The thread's state letter, as ps shows it, or 0 if unknown. */
static char read_state(pid_t tid) {
    char line[256];
    const char *name_end = read_line(tid, "stat", line, sizeof line) ? strrchr(line, ')') : NULL;
    return (char)(name_end && name_end[1] ? name_end[2] : 0);
}

void proc_task_restore_name(char name[OS_NAME_SIZE]) {
    static const char shortened[] = " Comp..", cut[] = " CompilerThre";
    if (name[0] == 'C' && (name[1] == '1' || name[1] == '2') &&
        memcmp(name + 2, shortened, sizeof shortened - 1) == 0)
        memcpy(name + 2, cut, sizeof cut);
}

void proc_task_read_name(pid_t tid, char name[OS_NAME_SIZE]) {
    if (read_line(tid, "comm", name, OS_NAME_SIZE))
        proc_task_restore_name(name);
}

struct schedule_statistics proc_task_read_schedule(pid_t tid) {
    char line[96];
    char *rest = read_line(tid, "schedstat", line, sizeof line) ? strchr(line, ' ') : NULL;
    struct schedule_statistics totals = {-1, -1};
    if (rest) {
        totals.delay = strtoll(rest, &rest, 10);
        totals.runs = strtoll(rest, NULL, 10);
    }
    return totals;
}

struct context_switches proc_task_read_switches(pid_t tid) {
    char text[STATUS_SIZE];
    uint64_t voluntary, involuntary;
    if (read_line(tid, "status", text, sizeof text) &&
        parse_status(text, "\nvoluntary_ctxt_switches:", 10, &voluntary) &&
        parse_status(text, "\nnonvoluntary_ctxt_switches:", 10, &involuntary))
        return (struct context_switches){(int64_t)voluntary, (int64_t)involuntary};
    return (struct context_switches){-1, -1};
}

int proc_task_read_cpu(pid_t tid) {
    enum { NAME_FIELD = 2, PROCESSOR_FIELD = 39 }; /* proc_pid_stat(5) */
    char line[1024];
    const char *at = read_line(tid, "stat", line, sizeof line) ? strrchr(line, ')') : NULL;
    for (int field = NAME_FIELD; at && field < PROCESSOR_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at ? (int)strtol(at, NULL, 10) : -1;
}

bool proc_task_takes_signal(pid_t tid, int signal) {
    uint64_t blocked;
    return read_status(tid, "\nSigBlk:", 16, &blocked) && signal > 0 &&
           !(blocked >> (signal - 1) & 1);
}

int64_t proc_task_read_queued_signals(void) {
    uint64_t count;
    read_status(getpid(), "\nSigQ:", 10, &count);
    return (int64_t)count;
}

long proc_task_count_filters(pid_t tid) {
    uint64_t count;
    return read_status(tid, "\nSeccomp_filters:", 10, &count) ? (long)count : -1;
}

bool proc_task_is_runnable(pid_t tid) { return read_state(tid) == 'R'; }

bool proc_task_read_blocked(pid_t tid, struct position *at, struct system_call *call) {
    char line[256];
    *call = (struct system_call){.number = -1};
    *at = (struct position){0};
    if (read_line(tid, "syscall", line, sizeof line)) {
        /* "running", or the call and its arguments followed by sp and pc. */
        char *last = strrchr(line, ' ');
        if (!last)
            return false;
        char *rest;
        call->number = strtol(line, &rest, 10);
        for (size_t i = 0; i < sizeof call->arguments / sizeof *call->arguments; i++)
            call->arguments[i] = strtoull(rest, &rest, 16);
        at->pc = strtoull(last, NULL, 16);
        *last = '\0';
        last = strrchr(line, ' ');
        at->sp = last ? strtoull(last, NULL, 16) : 0;
        return at->sp != 0;
    }
    char state = read_state(tid);
    call->is_hidden = true;
    return state == 'S' || state == 'D';
}

static void read_link_privately(void *argument) {
    struct reading *reading = argument;
    DIR *folder = get_folder();
    if (folder)
        reading->length = readlinkat(dirfd(folder), reading->path, reading->text, reading->size);
}

void proc_task_read_descriptor(pid_t tid, int fd, char *link, size_t size) {
    struct reading reading = {.text = link, .size = size - 1};
    snprintf(reading.path, sizeof reading.path, "%d/fd/%d", tid, fd);
    agent_thread_call_private(read_link_privately, &reading, &(struct error){0});
    link[reading.length > 0 ? reading.length : 0] = '\0';
}
