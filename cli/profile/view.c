#include "cli/profile/view.h"

#include <string.h>

const char *const unit_names[] = {
    [UNIT_NS] = "ns", [UNIT_BYTES] = "bytes", [UNIT_SAMPLES] = "samples"};

#define AS_VIEW(id, state, ...) [VIEW_##id] = {.activities = WITH(id), __VA_ARGS__},

const struct view views[VIEW_COUNT + 1] = {
    [VIEW_CPU] = {.name = "cpu",
                  .help = "Running threads, in Java and native code (default)",
                  .title = "CPU time",
                  .activities = WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING) | WITH(CPU_CLOCK),
                  .unit = UNIT_NS,
                  .pprof_weight = "cpu",
                  .pyroscope_period = {"cpu", "nanoseconds"}},
    [VIEW_WALL] = {.name = "wall",
                   .help = "All threads, running or not",
                   .title = "Wall time",
                   .activities = THREAD_TIME & ~WITH(CPU_CLOCK),
                   .unit = UNIT_NS,
                   .option = "wait=50ms",
                   .pprof_weight = "wall",
                   .pyroscope_period = {"wall", "nanoseconds"}},
    [VIEW_JAVA] = {.name = "java",
                   .help = "Running Java code and its stubs",
                   .title = "Java time",
                   .activities = WITH(JAVA) | WITH(JAVA_SECOND_CLOCK),
                   .unit = UNIT_NS,
                   .pprof_weight = "java"},
    [VIEW_NATIVE] = {.name = "native",
                     .help = "Running outside Java, or blocked inside a native method",
                     .title = "Native time",
                     .activities = WITH(NATIVE) | WITH(BLOCKED_IN_NATIVE) | WITH(IN_NATIVE),
                     .unit = UNIT_NS,
                     .pprof_weight = "native"},
    [VIEW_WAIT] = {.name = "wait",
                   .help = "Parked, sleeping, or waiting for a monitor or a CPU",
                   .title = "Wait time",
                   .activities = WITH(WAITING),
                   .unit = UNIT_NS,
                   .option = "wait=50ms",
                   .pprof_weight = "wait"},
    EVENT_VIEWS(AS_VIEW)};

const struct view *view_of_activity(enum activity activity) {
    for (const struct view *view = views; view->name; view++)
        if (!view_is_time(view) && view->activities & 1U << activity)
            return view;
    return &views[VIEW_CPU];
}

enum activity view_activity_of_tag(const char *name) {
    static const char *const names[] = {VM_TAGS(SCHEMA_AS_NAME)};
    for (int tag = 0; tag < VM_TAG_COUNT; tag++)
        if (strcmp(name, names[tag]) == 0)
            return tag <= VM_STUB ? ACTIVITY_JAVA : ACTIVITY_NATIVE;
    return ACTIVITY_RUNNING;
}

enum { EVENT_RUNNING, EVENT_BLOCKED };
#define IF_RUNNING(id, state, ...) | (EVENT_##state == EVENT_RUNNING ? WITH(id) : 0)
#define IF_BLOCKED(id, state, ...) | (EVENT_##state == EVENT_BLOCKED ? WITH(id) : 0)

const struct state_filter state_filters[] = {
    {"running", "On a CPU", ON_CPU EVENT_VIEWS(IF_RUNNING)},
    {"blocked", "Off the CPU, or waiting for one", OFF_CPU EVENT_VIEWS(IF_BLOCKED)},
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
    [STATE_PARKED_FOR_IO] = "waiting for I/O",
    [STATE_WAITING_FOR_CARRIER] = "waiting for carrier",
    [STATE_NATIVE_UNSPECIFIED] = "in native, running or not",
    [STATE_UNRECORDED] = "not recorded",
};
