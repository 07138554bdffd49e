#include "agent/base/machine_times.h"

#include "agent/base/kernel_file.h"
#include "common/hash.h"
#include "common/units.h"
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { IDLE = 3, IO_WAIT, STEAL = 7, COLUMNS }; /* proc_stat(5) */

/* lxcfs mounts a file of its own there. That numbers the CPUs anew, and a read of it hangs for as
 * long as its daemon does. */
static bool is_the_kernels(void) {
    static _Atomic enum { UNKNOWN, KERNELS, COVERED } file;
    if (file == UNKNOWN) {
        struct buffer text = {0};
        const char *mounts = kernel_file_read(&text, NULL, "/proc/self/mountinfo");
        if (*mounts)
            file = strstr(mounts, " /proc/stat ") ? COVERED : KERNELS;
        buffer_free(&text);
    }
    return file == KERNELS;
}

struct machine_times machine_times_read(void) {
    struct machine_times times = {0};
    struct buffer text = {0};
    cpu_set_t allowed;
    if (!is_the_kernels() || sched_getaffinity(getpid(), sizeof allowed, &allowed) != 0)
        return times;
    uint64_t tick = (uint64_t)(SECOND / sysconf(_SC_CLK_TCK));
    /* The first line, which this passes over, has the sums of all CPUs. */
    for (char *at = kernel_file_read(&text, NULL, "/proc/stat");
         (at = strstr(at, "\ncpu")) != NULL;) {
        unsigned long cpu = strtoul(at + strlen("\ncpu"), &at, 10);
        if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &allowed))
            continue;
        times.cpus++;
        times.set = hash_word(times.set, cpu + 1);
        for (int column = 0; column < COLUMNS; column++) {
            uint64_t time = strtoull(at, &at, 10) * tick;
            times.all += time;
            times.idle += column == IDLE || column == IO_WAIT ? time : 0;
            times.steal += column == STEAL ? time : 0;
        }
    }
    buffer_free(&text);
    return times;
}
