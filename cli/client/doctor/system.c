#include "cli/base/humanize.h"
#include "cli/client/doctor/findings.h"
#include "common/clocks.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SPARE_DESCRIPTORS = 32,
    TYPICAL_THREADS = 1000, /* Assumed when there is no JVM to examine. */
    PERF_CAPABILITY = 38,   /* CAP_PERFMON, which older headers lack. */
};

/* The number that follows `start` in a file of /proc/PID. UINT64_MAX if there is none, as for a
 * limit that is `unlimited`. */
static uint64_t number_in(const struct process *process, const char *file, const char *start,
                          int base) {
    struct buffer text = {0};
    char *at = process_read(process, file, &text) ? strstr((char *)text.data, start) : NULL, *end;
    uint64_t number = at ? strtoull(at + strlen(start), &end, base) : 0;
    number = at && end != at + strlen(start) ? number : UINT64_MAX;
    buffer_free(&text);
    return number;
}

static long setting(const char *path, long preset) {
    struct buffer text = {0};
    long value = process_read_fd(open(path, O_RDONLY | O_CLOEXEC), &text)
                     ? strtol((char *)text.data, NULL, 10)
                     : preset;
    buffer_free(&text);
    return value;
}

static bool is_self(const struct process *process) { return process->pid == getpid(); }

/* Opens the same perf event as the agent would. Returns an errno, or 0. It runs in a child, which
 * drops its capabilities if the process lacks the relevant ones. A seccomp filter may kill that
 * child, so it must leave no core file. */
static int try_perf(const struct process *process) {
    uint64_t helpful = UINT64_C(1) << CAP_SYS_ADMIN | UINT64_C(1) << PERF_CAPABILITY;
    bool is_capable = number_in(process, "status", "\nCapEff:", 16) & helpful;
    pid_t child = fork();
    if (child == 0) {
        struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                        .size = sizeof event,
                                        .config = PERF_COUNT_SW_CPU_CLOCK,
                                        .sample_period = SECOND,
                                        .exclude_kernel = 1,
                                        .exclude_hv = 1};
        prctl(PR_SET_DUMPABLE, 0);
        if (!is_capable)
            syscall(SYS_capset, &(struct __user_cap_header_struct){_LINUX_CAPABILITY_VERSION_3, 0},
                    (struct __user_cap_data_struct[2]){0});
        _exit(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0 ? errno : 0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child)
        return errno;
    return WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
}

static void examine_timers(struct findings *findings, const struct process *process) {
    double millis = (double)clocks_find_tick() / MILLISECOND;
    findings_add(findings, GRADE_FINE, "tick", "%.3g ms (HZ=%.0f): shorter intervals need perf",
                 millis, 1000 / millis);

    int cause = try_perf(process);
    long paranoia = setting("/proc/sys/kernel/perf_event_paranoid", 2);
    bool is_filtered = number_in(process, "status", "\nSeccomp:", 10) == 2;
    if (cause)
        findings_add(findings, GRADE_LIMITS, "perf",
                     "refused (%s), so no interval is shorter than %.3g ms, and shares on a busy "
                     "machine may be marked as uneven; %s",
                     strerror(cause), millis,
                     paranoia > 2  ? "run sysctl kernel.perf_event_paranoid=2"
                     : is_filtered ? "allow perf_event_open in the seccomp profile"
                                   : "use a kernel with perf events, and a security policy that "
                                     "allows them");
    else if (is_filtered && !is_self(process))
        findings_add(findings, GRADE_LIMITS, "perf",
                     "the JVM has a seccomp filter, so the agent does without perf unless a child "
                     "process has survived the call; for intervals under %.3g ms, allow "
                     "perf_event_open there",
                     millis);
    else
        findings_add(findings, GRADE_FINE, "perf", "allowed (kernel.perf_event_paranoid is %ld)",
                     paranoia);
}

static void examine_kernel(struct findings *findings) {
    struct utsname system = {0};
    char *rest;
    uname(&system);
    long major = strtol(system.release, &rest, 10), minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
    if (major < 5 || (major == 5 && minor < 9))
        findings_add(findings, GRADE_LIMITS, "kernel",
                     "on Linux %s, a call that blocks just as a timer expires can fail with EINTR; "
                     "use 5.9 or later",
                     system.release);
    else if (access("/proc/self/schedstat", R_OK) != 0)
        findings_add(findings, GRADE_LIMITS, "kernel",
                     "it does not say how long a thread waits for a CPU, so that counts as being "
                     "blocked; use one that is built with CONFIG_SCHED_INFO");
    else
        findings_add(findings, GRADE_FINE, "kernel", "Linux %s", system.release);
}

/* The number of signals that count against the user's limit, less those for the process's own
 * timers. Each timer counts as one. */
static uint64_t pending_elsewhere(const struct process *process) {
    uint64_t count = number_in(process, "status", "\nSigQ:", 10);
    struct buffer timers = {0};
    if (count == UINT64_MAX)
        return 0;
    if (process_read(process, "timers", &timers))
        for (const char *at = (char *)timers.data; count && (at = strstr(at, "\nsignal:")); at++)
            count--;
    buffer_free(&timers);
    return count;
}

static void examine_pending_signals(struct findings *findings, const struct process *process) {
    uint64_t limit = number_in(process, "limits", "Max pending signals", 10);
    uint64_t threads = is_self(process) ? TYPICAL_THREADS : (uint64_t)process->threads;
    /* Each thread's timer reserves one pending signal, and the agent leaves half of the limit to
     * the application. */
    uint64_t others = pending_elsewhere(process),
             timers = limit / 2 > others ? limit / 2 - others : 0;
    if (limit == UINT64_MAX)
        findings_add(findings, GRADE_FINE, "signals", "no limit on pending ones");
    else if (timers < threads + threads / 4)
        findings_add(findings, timers ? GRADE_LIMITS : GRADE_BLOCKS, "signals",
                     "the limit of %" PRIu64 " pending ones, with %" PRIu64
                     " of the user's in use elsewhere, lets only %" PRIu64 " threads be "
                     "sampled; raise it to %" PRIu64 " or more: ulimit -i, or LimitSIGPENDING= "
                     "under systemd",
                     limit, others, timers, 4 * threads + 2 * others);
    else
        findings_add(findings, GRADE_FINE, "signals", "the limit on pending ones allows %s threads",
                     humanize_count(timers).text);
}

static void examine_handlers(struct findings *findings, const struct process *process) {
    struct mappings mappings;
    uint64_t wanted = 1U << (SIGURG - 1) | 1U << (SIGSTKFLT - 1) | 1U << (SIGPWR - 1);
    if (mappings_read(process, &mappings) && !mappings.has_agent &&
        (number_in(process, "status", "\nSigCgt:", 16) & wanted) == wanted)
        findings_add(findings, GRADE_BLOCKS, "signals",
                     "SIGURG, SIGSTKFLT and SIGPWR all have handlers; name a free signal with "
                     "signal=NUMBER");
}

static void examine_descriptors(struct findings *findings, const struct process *process) {
    uint64_t limit = number_in(process, "limits", "Max open files", 10), used = 0;
    int fd = process_entry(process, "fd", O_RDONLY | O_DIRECTORY);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        used += *entry->d_name != '.';
    if (listing)
        closedir(listing);
    if (used + SPARE_DESCRIPTORS > limit)
        findings_add(findings, GRADE_LIMITS, "descriptors",
                     "%" PRIu64 " of %" PRIu64 " are in use, and the agent needs some for its "
                     "outputs, its socket and /proc; raise the limit: ulimit -n, or LimitNOFILE= "
                     "under systemd",
                     used, limit);
    else
        findings_add(findings, GRADE_FINE, "descriptors", "%s of %s are in use",
                     humanize_count(used).text, humanize_count(limit).text);
}

void examine_system(struct findings *findings, const struct process *process) {
    examine_kernel(findings);
    examine_timers(findings, process);
    examine_pending_signals(findings, process);
    examine_handlers(findings, process);
    examine_descriptors(findings, process);
}
