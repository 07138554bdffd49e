/* A view, and perhaps a state and a JVM, choose which samples a profile holds. */
#pragma once
#include "common/jfr/schema.h"
#include <stdbool.h>
#include <stdint.h>

/* What a sample found its thread doing. */
enum activity {
    ACTIVITY_JAVA,
    ACTIVITY_NATIVE,
    ACTIVITY_RUNNING, /* In Java or native code: the recording does not say which. */
    ACTIVITY_BLOCKED_IN_NATIVE,
    ACTIVITY_WAITING, /* Inside the JVM, or for a CPU. */
    ACTIVITY_IDLE,    /* Blocked in native code or waiting: the recording does not say which. */
    ACTIVITY_COUNT,
};

/* Sets of activities have one bit for each. */
#define WITH(activity) (1U << ACTIVITY_##activity)
#define ON_CPU (WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING))
#define OFF_CPU (WITH(BLOCKED_IN_NATIVE) | WITH(WAITING) | WITH(IDLE))

struct view {
    const char *name, *help;
    const char *title; /* What its time is called. */
    unsigned activities;
};

/* The first is the default. Ends with a row of zeros. */
extern const struct view views[];

struct state_filter {
    const char *name, *help;
    unsigned activities;
};

/* Ends with a row of zeros. */
extern const struct state_filter state_filters[];

struct selection {
    const struct view *view;
    const struct state_filter *state; /* NULL for any. */
    const char *jvm;                  /* A glob, or NULL for any. */
};

/* The glob may match the JVM's name, with or without its package, or its pid. */
bool selection_has_jvm(const struct selection *selection, const char *name, uint64_t pid);

static inline unsigned selection_activities(const struct selection *selection) {
    return selection->view->activities & (selection->state ? selection->state->activities : ~0U);
}

/* The agent's intervals, each of which records some activities. */
enum interval { INTERVAL_JAVA, INTERVAL_NATIVE, INTERVAL_WAIT, INTERVAL_COUNT };

extern const struct interval_spec {
    const char *option, *example; /* A value to suggest for the option. */
    const char *field;            /* Of sampler.Settings. */
    const char *records;          /* Completes "time spent". */
    unsigned activities;
} interval_specs[INTERVAL_COUNT];

/* What the user reads for each state. */
extern const char *const state_names[THREAD_STATE_COUNT];
