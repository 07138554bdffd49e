#include "agent/recompile/spare_cpu.h"

#include "agent/base/clock.h"
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LONGEST_PERIOD (2 * SECOND)

enum { TEXT_SIZE = 4096, STAT_SIZE = 128 * CPU_SETSIZE, IDLE_COLUMN = 4 };

/* Gives the start of a file, or "". This avoids stdio, whose streams are flushed at exit by a
 * thread that has other descriptors. */
static void read_text(const char *path, char *text, size_t size) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}

/* Reads up to two numbers from the start of a file. Those that are missing are 0. */
static void read_numbers(const char *folder, const char *name, long long numbers[2]) {
    char path[PATH_MAX + NAME_MAX], text[64], *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    read_text(path, text, sizeof text);
    numbers[0] = strtoll(text, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* No quota is "max" in version 2 of control groups, and -1 in version 1. */
static double quota_of(const char *folder, bool is_version_2) {
    long long quota[2], period[2];
    read_numbers(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!is_version_2) {
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? (double)quota[0] / (double)quota[1] : INFINITY;
}

/* A container may have its own group mounted as the root, which this reaches last. */
static double lowest_quota(const char *root, const char *group, bool is_version_2) {
    char folder[PATH_MAX];
    double lowest = INFINITY;
    snprintf(folder, sizeof folder, "%s%s%s", root, is_version_2 ? "" : "/cpu", group);
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        lowest = fmin(lowest, quota_of(folder, is_version_2));
    }
    return lowest;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ",")) != NULL;)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* Each line is ID:CONTROLLERS:PATH. That of version 2 has no controllers. */
double spare_cpu_read_quota(const char *groups, const char *root) {
    double lowest = INFINITY;
    char text[TEXT_SIZE], *rest = text;
    read_text(groups, text, sizeof text);
    for (char *group; (group = strsep(&rest, "\n")) != NULL;) {
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        bool is_version_2 = group && !*controllers;
        if (is_version_2 || (group && lists_cpu(controllers)))
            lowest = fmin(lowest, lowest_quota(root, group, is_version_2));
    }
    return lowest;
}

/* The time for which the CPUs that the process may use have been idle, or 0 if unknown. */
static int64_t read_idle_time(void) {
    cpu_set_t allowed;
    char *text = sched_getaffinity(getpid(), sizeof allowed, &allowed) ? NULL : malloc(STAT_SIZE);
    if (!text)
        return 0;
    read_text("/proc/stat", text, STAT_SIZE);
    int64_t ticks = 0;
    for (char *at = text; (at = strstr(at, "\ncpu")) != NULL;) {
        unsigned long cpu = strtoul(at + strlen("\ncpu"), &at, 10);
        int64_t idle = 0;
        for (int column = 0; column < IDLE_COLUMN; column++)
            idle = strtoll(at, &at, 10);
        ticks += cpu < CPU_SETSIZE && CPU_ISSET(cpu, &allowed) ? idle : 0;
    }
    free(text);
    return ticks * (SECOND / sysconf(_SC_CLK_TCK));
}

struct cpu_load spare_cpu_measure(void) {
    static struct reading { int64_t time, used, idle; } last;
    struct reading latest = {now(), clocks_read(CLOCK_PROCESS_CPUTIME_ID), read_idle_time()};
    struct cpu_load load = {.quota = spare_cpu_read_quota("/proc/self/cgroup", "/sys/fs/cgroup")};
    int64_t period = latest.time - last.time;
    if (last.time && period > 0 && period <= LONGEST_PERIOD) {
        double idle = last.idle ? (double)(latest.idle - last.idle) / (double)period : 0;
        load.used = (double)(latest.used - last.used) / (double)period;
        load.spare = fmax(0, fmin(idle, load.quota - load.used));
    }
    last = latest;
    return load;
}
