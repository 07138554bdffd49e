#include "cli/profile/view.h"

#include <stddef.h>

const char *const unit_names[] = {
    [UNIT_NS] = "ns", [UNIT_BYTES] = "bytes", [UNIT_SAMPLES] = "samples"};

const struct view views[] = {
    [VIEW_CPU] = {"cpu", "Running threads, in Java and native code (default)", "CPU time",
                  WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING) | WITH(CPU_CLOCK), NULL},
    [VIEW_WALL] = {"wall", "All threads, running or not", "Wall time",
                   THREAD_TIME & ~WITH(CPU_CLOCK), NULL},
    {"java", "Running Java code and its stubs", "Java time", WITH(JAVA) | WITH(JAVA_SECOND_CLOCK),
     NULL},
    {"native", "Running outside Java, or blocked inside a native method", "Native time",
     WITH(NATIVE) | WITH(BLOCKED_IN_NATIVE) | WITH(IN_NATIVE), NULL},
    {"wait", "Parked, sleeping, or waiting for a monitor or a CPU", "Wait time", WITH(WAITING),
     NULL},
    {"alloc", "Allocations, with the class as the leaf", "Allocated", WITH(ALLOC),
     "the agent's option alloc=512k"},
    {"live", "Allocations that were still reachable", "Reachable", WITH(LIVE),
     "the agent's options alloc=512k,live; an object counts once it has survived a collection"},
    {"lock", "Waits for a contended lock, with its class as the leaf", "Lock time", WITH(LOCK),
     "the agent's option lock=1ms"},
    {0},
};

const struct state_filter state_filters[] = {
    {"running", "On a CPU", ON_CPU | MEMORY},
    {"blocked", "Off the CPU, or waiting for one", OFF_CPU | WITH(LOCK)},
    {0},
};

const struct interval_spec interval_specs[INTERVAL_COUNT] = {
    [INTERVAL_JAVA] = {"java", "10ms", "javaInterval", "in Java code", WITH(JAVA)},
    [INTERVAL_NATIVE] = {"native", "10ms", "nativeInterval", "in native code",
                         WITH(NATIVE) | WITH(BLOCKED_IN_NATIVE)},
    [INTERVAL_WAIT] = {"wait", "50ms", "waitInterval",
                       "parked, sleeping, or waiting for a monitor or a CPU", WITH(WAITING)},
};

const char *const state_names[STATE_COUNT] = {
    [STATE_RUNNING] = "running",
    [STATE_IN_NATIVE] = "blocked in native",
    [STATE_PARKED] = "parked",
    [STATE_SLEEPING] = "sleeping",
    [STATE_OBJECT_WAIT] = "in Object.wait",
    [STATE_MONITOR] = "blocked on monitor",
    [STATE_OTHER] = "blocked otherwise",
    [STATE_WAITING_FOR_CPU] = "waiting for CPU",
    [STATE_NATIVE_UNSPECIFIED] = "in native, running or not",
};
