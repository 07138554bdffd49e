/* What a sample can stand for, and the views that choose among those. */
#pragma once
#include "common/jfr/schema.h"
#include <stdbool.h>
#include <stdint.h>

/* What a sample found its thread doing. */
enum activity {
    ACTIVITY_JAVA,
    ACTIVITY_NATIVE,
    ACTIVITY_BLOCKED_IN_NATIVE,
    ACTIVITY_WAITING, /* Inside the JVM, or for a CPU. */
    ACTIVITY_ALLOC,
    ACTIVITY_LIVE,
    ACTIVITY_LOCK,

    /* Other profilers do not say which of the above a sample is. */
    ACTIVITY_RUNNING,   /* JAVA or NATIVE. */
    ACTIVITY_IDLE,      /* BLOCKED_IN_NATIVE or WAITING. */
    ACTIVITY_IN_NATIVE, /* NATIVE or BLOCKED_IN_NATIVE. */

    /* They can also sample the same time with two clocks. No view may hold both. */
    ACTIVITY_CPU_CLOCK,            /* RUNNING, by a CPU clock beside another. */
    ACTIVITY_JAVA_SECOND_CLOCK,    /* JAVA, beside a CPU clock. */
    ACTIVITY_RUNNING_SECOND_CLOCK, /* RUNNING, beside a CPU clock. */
    ACTIVITY_COUNT,
};

/* Sets of activities have one bit for each. */
#define WITH(activity) (1U << ACTIVITY_##activity)
#define ON_CPU                                                                               \
    (WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING) | WITH(CPU_CLOCK) | WITH(JAVA_SECOND_CLOCK) | \
     WITH(RUNNING_SECOND_CLOCK))
#define OFF_CPU (WITH(BLOCKED_IN_NATIVE) | WITH(WAITING) | WITH(IDLE))
#define THREAD_TIME (ON_CPU | OFF_CPU | WITH(IN_NATIVE))
#define MEMORY (WITH(ALLOC) | WITH(LIVE))

enum unit { UNIT_DEFAULT, UNIT_NS, UNIT_BYTES, UNIT_SAMPLES };

/* As --unit spells them. */
extern const char *const unit_names[];

struct view {
    const char *name, *help;
    const char *title; /* What its total is called. */
    unsigned activities;
    const char *option; /* What records it, unless the agent's intervals do. */
};

enum { VIEW_CPU, VIEW_WALL };

/* The first is the default. Ends with a row of zeros. */
extern const struct view views[];

/* The unit of the view's weights. */
static inline enum unit view_unit(const struct view *view) {
    return view->activities & MEMORY ? UNIT_BYTES : UNIT_NS;
}

struct state_filter {
    const char *name, *help;
    unsigned activities;
};

/* Ends with a row of zeros. */
extern const struct state_filter state_filters[];

/* The agent's intervals, each of which records some activities. */
enum interval { INTERVAL_JAVA, INTERVAL_NATIVE, INTERVAL_WAIT, INTERVAL_COUNT };

extern const struct interval_spec {
    const char *option, *example; /* A value to suggest for the option. */
    const char *field;            /* Of sampler.Settings. */
    const char *records;          /* Completes "time spent". */
    unsigned activities;
} interval_specs[INTERVAL_COUNT];

/* One more state than a recording of the agent has: that of ACTIVITY_IN_NATIVE. */
enum { STATE_NATIVE_UNSPECIFIED = THREAD_STATE_COUNT, STATE_COUNT };

/* What --portable calls that one in a file. */
#define STATE_NATIVE_UNSPECIFIED_NAME "STATE_IN_NATIVE"

/* What the user reads for each state. */
extern const char *const state_names[STATE_COUNT];
