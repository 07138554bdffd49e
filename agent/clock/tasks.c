#include "agent/clock/tasks.h"

#include "agent/descriptors.h"
#include "agent/log.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static DIR *folder;

void tasks_open(void) {
    folder = opendir("/proc/self/task");
    descriptors_hold(folder ? dirfd(folder) : -1);
    if (!folder)
        log_warning("/proc/self/task: %s; only running Java threads are sampled unless /proc is "
                    "mounted",
                    strerror(errno));
    else if (tasks_read_delay(getpid()) < 0)
        LOG_WARNING_ONCE("/proc/self/schedstat is missing, so part of the time spent waiting for a "
                         "CPU counts as blocked; use a kernel with CONFIG_SCHED_INFO");
}

void tasks_close(void) {
    if (folder) {
        descriptors_forget(dirfd(folder));
        closedir(folder);
    }
    folder = NULL;
}

long tasks_count(void) {
    struct stat status;
    return folder && !fstat(dirfd(folder), &status) ? (long)status.st_nlink - 2 : 0;
}

void tasks_rewind(void) {
    if (folder)
        rewinddir(folder);
}

pid_t tasks_next(void) {
    for (const struct dirent *entry; folder && (entry = readdir(folder)) != NULL;)
        if (entry->d_name[0] != '.')
            return (pid_t)strtol(entry->d_name, NULL, 10);
    return 0;
}

/* Reads a short file, without its last line's end. */
static bool read_line(pid_t tid, const char *file, char *line, size_t size) {
    char path[32];
    snprintf(path, sizeof path, "%d/%s", tid, file);
    int descriptor = folder ? openat(dirfd(folder), path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, line, size);
    close(descriptor);
    if (length > 0)
        line[length - 1] = '\0';
    return length > 0;
}

void tasks_read_name(pid_t tid, char name[OS_NAME_SIZE]) {
    read_line(tid, "comm", name, OS_NAME_SIZE);
}

int64_t tasks_read_delay(pid_t tid) {
    char line[96];
    const char *second = read_line(tid, "schedstat", line, sizeof line) ? strchr(line, ' ') : NULL;
    return second ? strtoll(second, NULL, 10) : -1;
}

bool tasks_takes_signal(pid_t tid, int signal) {
    static const char key[] = "\nSigBlk:";
    char text[4096];
    const char *row = read_line(tid, "status", text, sizeof text) ? strstr(text, key) : NULL;
    return row && signal > 0 && !(strtoull(row + strlen(key), NULL, 16) >> (signal - 1) & 1);
}

int64_t tasks_read_queued_signals(void) {
    static const char key[] = "\nSigQ:";
    char text[4096];
    const char *row = read_line(getpid(), "status", text, sizeof text) ? strstr(text, key) : NULL;
    return row ? strtoll(row + strlen(key), NULL, 10) : 0;
}

bool tasks_read_blocked(pid_t tid, struct position *at) {
    char line[256];
    *at = (struct position){0};
    if (read_line(tid, "syscall", line, sizeof line)) {
        /* "running", or the call and its arguments followed by sp and pc. */
        char *last = strrchr(line, ' ');
        if (!last)
            return false;
        at->pc = strtoull(last, NULL, 16);
        *last = '\0';
        last = strrchr(line, ' ');
        at->sp = last ? strtoull(last, NULL, 16) : 0;
        return at->sp != 0;
    }
    const char *name_end = read_line(tid, "stat", line, sizeof line) ? strrchr(line, ')') : NULL;
    return name_end && name_end[1] && (name_end[2] == 'S' || name_end[2] == 'D');
}
