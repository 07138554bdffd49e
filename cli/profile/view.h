/* What a sample can stand for, and the views that choose among those. */
#pragma once
#include "cli/profile/event_views.h"
#include "common/jfr/schema.h"
#include <stdbool.h>
#include <stdint.h>

#define VIEW_AS_ACTIVITY(id, ...) ACTIVITY_##id,
#define VIEW_AS_INDEX(id, ...) VIEW_##id,

/* What a sample found its thread doing. A view is a set of these. */
enum activity {
    ACTIVITY_JAVA,
    ACTIVITY_NATIVE,
    ACTIVITY_BLOCKED_IN_NATIVE,
    ACTIVITY_WAITING, /* Inside the JVM, or for a CPU. */
    /* Other profilers' samples can be less specific than those four. */
    ACTIVITY_RUNNING,   /* JAVA or NATIVE. */
    ACTIVITY_IDLE,      /* BLOCKED_IN_NATIVE or WAITING. */
    ACTIVITY_IN_NATIVE, /* NATIVE or BLOCKED_IN_NATIVE. */
    /* Other profilers can also sample with a CPU clock and a second clock at once. A view that held
     * the samples of both clocks would count the same time twice. */
    ACTIVITY_CPU_CLOCK,            /* RUNNING, seen by the CPU clock. */
    ACTIVITY_JAVA_SECOND_CLOCK,    /* JAVA, seen by the second clock. */
    ACTIVITY_RUNNING_SECOND_CLOCK, /* RUNNING, seen by the second clock. */
    /* One for each view of events. */
    EVENT_VIEWS(VIEW_AS_ACTIVITY) ACTIVITY_COUNT,
};

_Static_assert(ACTIVITY_COUNT <= 32, "a set of activities has 32 bits, in C and in the page");

/* A set of activities is a mask with one bit for each. */
#define WITH(activity) (1U << ACTIVITY_##activity)
#define ON_CPU                                                                               \
    (WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING) | WITH(CPU_CLOCK) | WITH(JAVA_SECOND_CLOCK) | \
     WITH(RUNNING_SECOND_CLOCK))
#define OFF_CPU (WITH(BLOCKED_IN_NATIVE) | WITH(WAITING) | WITH(IDLE))
#define THREAD_TIME (ON_CPU | OFF_CPU | WITH(IN_NATIVE))

enum unit { UNIT_DEFAULT, UNIT_NS, UNIT_BYTES, UNIT_SAMPLES };

/* As --unit names them. */
extern const char *const unit_names[];

/* The name and unit of a column of values in pprof and OTLP. */
struct value_type {
    const char *type, *unit;
};

struct view {
    const char *name, *help; /* For --view. */
    const char *title;       /* What the report, the page and `top` call its total. */
    unsigned activities;
    enum unit unit;   /* Of its weights. UNIT_SAMPLES for events that are only counted. */
    const char *noun; /* What the report calls one event. Views of time need none. */

    /* The agent's options that record it, as a user would type them. A view of time names only an
     * interval that is off by default, since interval_specs has the rest. */
    const char *option;
    const char *setting; /* Optional: the field of sampler.Settings that is not 0 while it is on. */
    const char *advice;  /* Optional: follows `option` in the warning about an empty view. */
    /* Every JVM has a few of its events, so the report has its sites only beside a finding. */
    bool is_incidental;

    /* The names of its value types in pprof and OTLP. The first is unused for UNIT_SAMPLES. The
     * second is optional, and is "samples" by default: a name such as alloc_objects would be wrong
     * where one sample stands for many objects. */
    const char *pprof_weight, *pprof_count;
    /* The period type by which Pyroscope recognises it. Without one, `push` does not send it. */
    struct value_type pyroscope_period;
};

enum {
    VIEW_CPU,
    VIEW_WALL,
    VIEW_JAVA,
    VIEW_NATIVE,
    VIEW_WAIT,
    EVENT_VIEWS(VIEW_AS_INDEX) VIEW_COUNT
};

/* The first is the default. Ends with a row of zeros. */
extern const struct view views[VIEW_COUNT + 1];

/* Whether the view holds samples of threads' time, as opposed to being a row of EVENT_VIEWS. */
static inline bool view_is_time(const struct view *view) { return view->activities & THREAD_TIME; }

/* The view whose unit and interval measure an activity: its own for an event, otherwise cpu. */
const struct view *view_of_activity(enum activity activity);

/* What a running thread with the agent's VM tag of that name does. ACTIVITY_RUNNING for any other
 * name. */
enum activity view_activity_of_tag(const char *name);

struct state_filter {
    const char *name, *help;
    unsigned activities;
};

/* Ends with a row of zeros. */
extern const struct state_filter state_filters[];

/* The agent's intervals, each of which records some activities. */
enum interval { INTERVAL_JAVA, INTERVAL_NATIVE, INTERVAL_WAIT, INTERVAL_COUNT };

extern const struct interval_spec {
    const char *option, *example; /* The option's name, and a value to suggest for it. */
    const char *field;            /* The field of sampler.Settings that holds it. */
    const char *records;          /* Completes "time spent". */
    unsigned activities;
} interval_specs[INTERVAL_COUNT];

/* The tool has two more states than the agent records: one for ACTIVITY_IN_NATIVE, and one for the
 * samples of a file that gives none. */
enum { STATE_NATIVE_UNSPECIFIED = THREAD_STATE_COUNT, STATE_UNRECORDED, STATE_COUNT };

/* The name of the first in a --portable file. */
#define STATE_NATIVE_UNSPECIFIED_NAME "STATE_IN_NATIVE"

/* What the user reads for each state. */
extern const char *const state_names[STATE_COUNT];
