#include "agent/recompile/spare_cpu.h"

#include "agent/base/cgroup.h"
#include "agent/base/clock.h"
#include "agent/base/machine_times.h"
#include <math.h>

#define LONGEST_PERIOD (2 * SECOND)

static double read_quota(void) {
    static struct cgroup cgroup;
    struct cgroup_reading reading = cgroup_read(&cgroup);
    const struct cgroup_limit *lowest = cgroup_lowest(&reading);
    return lowest ? cgroup_cpus(lowest) : INFINITY;
}

struct cpu_load spare_cpu_measure(void) {
    static struct reading {
        int64_t time, used;
        uint64_t idle;
    } last;
    struct reading latest = {now(), clocks_read(CLOCK_PROCESS_CPUTIME_ID),
                             machine_times_read().idle};
    struct cpu_load load = {.quota = read_quota()};
    int64_t period = latest.time - last.time;
    if (last.time && period > 0 && period <= LONGEST_PERIOD) {
        double idle = last.idle ? (double)(int64_t)(latest.idle - last.idle) / (double)period : 0;
        load.used = (double)(latest.used - last.used) / (double)period;
        load.spare = fmax(0, fmin(idle, load.quota - load.used));
    }
    last = latest;
    return load;
}
