/* The files are those of cgroups(7) and proc_pid_mountinfo(5), and of the kernel's
 * Documentation/scheduler/sched-bwc.rst and Documentation/admin-guide/cgroup-v2.rst. */
#include "agent/base/cgroup.h"

#include "agent/base/clock.h"
#include "agent/base/kernel_file.h"
#include "common/hash.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool lists_cpu(char *names) {
    for (const char *name; (name = strsep(&names, ",")) != NULL;)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* Each line is ID:CONTROLLERS:PATH, and that of version 2 has no controllers. A controller belongs
 * to version 2 only if no hierarchy of version 1 has it. Returns NULL if there is neither. */
static const char *find_group(char *listing, int *version) {
    const char *unified = NULL;
    for (char *path; (path = strsep(&listing, "\n")) != NULL;) {
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        if (!path || *path != '/')
            continue;
        if (!*controllers)
            unified = path;
        if (lists_cpu(controllers)) {
            *version = 1;
            return path;
        }
    }
    *version = 2;
    return unified;
}

/* mountinfo writes a space, a tab, a line break and a backslash as in \040. */
static char *unescape(char *path) {
    char *to = path;
    for (const char *at = path; *at; to++) {
        bool is_escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0') : *at);
        at += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

struct mount {
    const char *root, *point; /* The group that is mounted, and where. */
};

/* A line is "ID PARENT DEVICE ROOT POINT OPTIONS [TAG]... - TYPE SOURCE SUPER_OPTIONS". */
static bool parse_mount(char *line, int version, struct mount *mount) {
    enum { ROOT = 3, POINT, FIELDS };
    const char *type = version == 1 ? " - cgroup " : " - cgroup2 ";
    char *fields[FIELDS];
    if (!strstr(line, type) || (version == 1 && !lists_cpu(strrchr(line, ' ') + 1)))
        return false;
    for (int i = 0; i < FIELDS; i++)
        if (!(fields[i] = strsep(&line, " ")))
            return false;
    *mount = (struct mount){unescape(fields[ROOT]), unescape(fields[POINT])};
    return true;
}

/* The part of the group's path below the mount's root; or NULL if the mount does not have it. A
 * group outside the process's cgroup namespace has a path that begins with "/..". */
static const char *path_below(const char *root, const char *group) {
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, length) != 0)
        return NULL;
    const char *rest = group + length;
    if ((*rest && *rest != '/') || strcmp(rest, "/..") == 0 || strncmp(rest, "/../", 4) == 0)
        return NULL;
    return strcmp(rest, "/") == 0 ? "" : rest;
}

/* Takes the mount that shows most of the groups above. A later mount hides an earlier one at the
 * same point. */
static void look_up(struct cgroup *cgroup, const char *proc, char *listing) {
    int version;
    const char *group = find_group(listing, &version);
    struct buffer text = {0};
    struct mount mount, best = {NULL, ""};
    char *mounts = group ? kernel_file_read(&text, proc, "mountinfo") : NULL;
    for (char *line; (line = strsep(&mounts, "\n")) != NULL;)
        if (parse_mount(line, version, &mount) && path_below(mount.root, group) &&
            (!best.root || strlen(mount.root) < strlen(best.root) ||
             strcmp(mount.point, best.point) == 0))
            best = mount;
    bool is_found = best.root && snprintf(cgroup->folder, sizeof cgroup->folder, "%s%s", best.point,
                                          path_below(best.root, group)) < PATH_MAX;
    cgroup->version = is_found ? version : 0;
    cgroup->mount_length = strlen(best.point);
    buffer_free(&text);
}

static int64_t throttled_time_in(const char *statistics, int version) {
    int64_t time =
        kernel_file_value(statistics, version == 1 ? "throttled_time" : "throttled_usec");
    return version == 1 || time < 0 ? time : time * MICROSECOND;
}

static uint64_t id_of(const char *folder) { return hash_bytes(0, folder, strlen(folder)); }

/* No quota is "max" in version 2, and -1 in version 1. Totals are read for a group that has one,
 * and for the process's own, which is the most likely to get one. */
static struct cgroup_limit read_limit(struct buffer *text, const char *folder, int version,
                                      bool is_own) {
    char *rest = kernel_file_read(text, folder, version == 1 ? "cpu.cfs_quota_us" : "cpu.max");
    int64_t quota = strtoll(rest, &rest, 10), period = 0;
    if (quota > 0)
        period = strtoll(version == 1 ? kernel_file_read(text, folder, "cpu.cfs_period_us") : rest,
                         NULL, 10);
    const char *statistics = period > 0 || is_own ? kernel_file_read(text, folder, "cpu.stat") : "";
    return (struct cgroup_limit){id_of(folder),
                                 period > 0 ? quota * MICROSECOND : 0,
                                 period > 0 ? period * MICROSECOND : 0,
                                 kernel_file_value(statistics, "nr_periods"),
                                 kernel_file_value(statistics, "nr_throttled"),
                                 throttled_time_in(statistics, version)};
}

static void read_groups(const struct cgroup *cgroup, struct buffer *text,
                        struct cgroup_reading *reading) {
    char folder[PATH_MAX], *own_end = stpcpy(folder, cgroup->folder);
    reading->throttled_time =
        throttled_time_in(kernel_file_read(text, folder, "cpu.stat.local"), cgroup->version);
    for (char *end = own_end;
         end && end >= folder + cgroup->mount_length && reading->count < CGROUP_MOST_LIMITS;
         end = strrchr(folder, '/')) {
        *end = '\0';
        struct cgroup_limit limit = read_limit(text, folder, cgroup->version, end == own_end);
        if (end == own_end)
            reading->own = limit;
        if (limit.quota)
            reading->limits[reading->count++] = limit;
    }
}

struct cgroup_reading cgroup_read(struct cgroup *cgroup) {
    const char *proc = cgroup->proc ? cgroup->proc : "/proc/self";
    struct cgroup_reading reading = {.throttled_time = -1};
    struct buffer text = {0};
    char *listing = kernel_file_read(&text, proc, "cgroup");
    /* A host of containers has thousands of mounts, so those are not read each time. */
    uint64_t hash = id_of(listing) | 1;
    if (hash != cgroup->listing)
        look_up(cgroup, proc, listing);
    cgroup->listing = hash;
    if (cgroup->version)
        read_groups(cgroup, &text, &reading);
    buffer_free(&text);
    return reading;
}

const struct cgroup_limit *cgroup_lowest(const struct cgroup_reading *reading) {
    const struct cgroup_limit *lowest = NULL;
    for (size_t i = 0; i < reading->count; i++)
        if (!lowest || cgroup_cpus(&reading->limits[i]) < cgroup_cpus(lowest))
            lowest = &reading->limits[i];
    return lowest;
}

static int64_t growth(int64_t before, int64_t after) {
    return before < 0 ? 0 : max_i64(after - before, 0);
}

/* A group that is new has not grown: its totals may be of any age. One that has just lost its quota
 * keeps it for this once. */
static struct cgroup_limit since(const struct cgroup_reading *before, struct cgroup_limit limit) {
    struct cgroup_limit old = before->own.id == limit.id ? before->own : limit;
    for (size_t i = 0; i < before->count; i++)
        if (before->limits[i].id == limit.id)
            old = before->limits[i];
    if (!limit.quota) {
        limit.quota = old.quota;
        limit.period = old.period;
    }
    limit.periods = growth(old.periods, limit.periods);
    limit.throttled_periods = growth(old.throttled_periods, limit.throttled_periods);
    limit.throttled_time = growth(old.throttled_time, limit.throttled_time);
    return limit;
}

static bool has_same_limits(const struct cgroup_reading *a, const struct cgroup_reading *b) {
    bool is_same = a->own.id == b->own.id && a->count == b->count;
    for (size_t i = 0; is_same && i < a->count; i++)
        is_same = a->limits[i].id == b->limits[i].id;
    return is_same;
}

struct cgroup_limit cgroup_compare(const struct cgroup_reading *before,
                                   const struct cgroup_reading *after) {
    const struct cgroup_limit *lowest = cgroup_lowest(after);
    struct cgroup_limit binding = lowest ? since(before, *lowest) : (struct cgroup_limit){0};
    for (size_t i = 0; i <= after->count; i++) {
        struct cgroup_limit limit = since(before, i < after->count ? after->limits[i] : after->own);
        if (limit.quota && limit.throttled_time > binding.throttled_time)
            binding = limit;
    }
    /* The files are not read at one moment, so the end of one period can show in only one. */
    int64_t own =
        has_same_limits(before, after) ? growth(before->throttled_time, after->throttled_time) : 0;
    bool is_in_sight = binding.throttled_time || binding.throttled_periods || own <= binding.period;
    return is_in_sight ? binding : (struct cgroup_limit){.throttled_time = own};
}
