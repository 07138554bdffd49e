#include "cli/profile/view.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const struct view views[] = {
    {"cpu", "Running threads, in Java and native code (default)", "CPU time", ON_CPU},
    {"wall", "All threads, running or not", "Wall time", ON_CPU | OFF_CPU},
    {"java", "Running Java code and its stubs", "Java time", WITH(JAVA)},
    {"native", "Running outside Java, or blocked inside a native method", "Native time",
     WITH(NATIVE) | WITH(BLOCKED_IN_NATIVE)},
    {"wait", "Parked, sleeping, or waiting for a monitor or a CPU", "Wait time", WITH(WAITING)},
    {0},
};

const struct state_filter state_filters[] = {
    {"running", "On a CPU", ON_CPU},
    {"blocked", "Off the CPU, or waiting for one", OFF_CPU},
    {0},
};

const struct interval_spec interval_specs[INTERVAL_COUNT] = {
    [INTERVAL_JAVA] = {"java", "10ms", "javaInterval", "in Java code", WITH(JAVA)},
    [INTERVAL_NATIVE] = {"native", "10ms", "nativeInterval", "in native code",
                         WITH(NATIVE) | WITH(BLOCKED_IN_NATIVE)},
    [INTERVAL_WAIT] = {"wait", "50ms", "waitInterval",
                       "parked, sleeping, or waiting for a monitor or a CPU", WITH(WAITING)},
};

const char *const state_names[THREAD_STATE_COUNT] = {
    [STATE_RUNNING] = "running",
    [STATE_IN_NATIVE] = "blocked in native",
    [STATE_PARKED] = "parked",
    [STATE_SLEEPING] = "sleeping",
    [STATE_OBJECT_WAIT] = "in Object.wait",
    [STATE_MONITOR] = "blocked on monitor",
    [STATE_OTHER] = "blocked otherwise",
    [STATE_WAITING_FOR_CPU] = "waiting for CPU",
};

bool selection_has_jvm(const struct selection *selection, const char *name, uint64_t pid) {
    const char *glob = selection->jvm, *dot = strrchr(name, '.');
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, pid);
    return !glob || strcmp(glob, digits) == 0 || fnmatch(glob, name, 0) == 0 ||
           (dot && fnmatch(glob, dot + 1, 0) == 0);
}
