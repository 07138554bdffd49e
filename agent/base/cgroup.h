/* The CPU quotas of this process's control group and of the groups above it, in versions 1 and 2.
 * Needs the private descriptor table. Each struct cgroup is for one thread at a time. */
#pragma once
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

enum { CGROUP_MOST_LIMITS = 8 };

/* Where the process's group is. To begin with, all zeros. */
struct cgroup {
    const char *proc; /* The folder with the files `cgroup` and `mountinfo`; NULL for /proc/self. */
    uint64_t listing; /* A hash of the first of those, as it was when the group was looked up. */
    int version;      /* 1 or 2; 0 if no cpu controller is mounted. */
    size_t mount_length; /* How much of `folder` is the mount point. */
    char folder[PATH_MAX];
};

/* A group may use `quota` of CPU time in each `period`. Times are in nanoseconds. */
struct cgroup_limit {
    uint64_t id; /* Tells the group from others. */
    int64_t quota, period;
    /* Totals since the group was made. The kernel counts only periods in which the group ran, and
     * adds up the throttled time of each CPU. */
    int64_t periods, throttled_periods, throttled_time;
};

struct cgroup_reading {
    struct cgroup_limit own; /* The process's own group. Its quota is 0 if it has none. */
    struct cgroup_limit limits[CGROUP_MOST_LIMITS]; /* The innermost first. */
    size_t count;
    /* The own group's total under any quota, also one that lies outside the container and so is not
     * in `limits`. -1 before Linux 6.6. */
    int64_t throttled_time;
};

/* Looks the group up again if the process has been moved. */
struct cgroup_reading cgroup_read(struct cgroup *cgroup);

/* The limit that allows the fewest CPUs; NULL if there is none. */
const struct cgroup_limit *cgroup_lowest(const struct cgroup_reading *reading);

static inline double cgroup_cpus(const struct cgroup_limit *limit) {
    return (double)limit->quota / (double)limit->period;
}

/* What happened between two readings: the limit that throttled for longest, or else the lowest,
 * with the growth of its totals. If the quota is 0, no limit in sight applies, and any throttled
 * time is due to one that is out of sight. */
struct cgroup_limit cgroup_compare(const struct cgroup_reading *before,
                                   const struct cgroup_reading *after);
