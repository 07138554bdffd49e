/* How the CPUs that this process may use have spent their time, by /proc/stat. Needs the private
 * descriptor table. */
#pragma once
#include <stdint.h>

/* Totals in nanoseconds, which grow in steps of 10 ms. All zeros if unknown. With hundreds of
 * CPUs they wrap around within years, so only their differences mean anything. */
struct machine_times {
    int cpus;
    uint64_t set;  /* A hash of which CPUs they are. Only totals of the same set can be compared. */
    uint64_t idle; /* Also while a thread waited for a disk. */
    uint64_t steal; /* A hypervisor ran something else. */
    uint64_t all;
};

struct machine_times machine_times_read(void);
