/* What the writer does now and then beside the samples: counters, hot methods and live objects. */
#pragma once
#include "agent/lifecycle/writer.h"

/* The times at which each is next due. */
struct periodic_tasks {
    struct writer *writer;
    const struct options *options;
    int64_t counters, hot, classes, patterns, live;
    int64_t hot_from;
    uint32_t live_collections;
};

/* At the start, and after each change. `before` is NULL at the start. */
void periodic_tasks_plan(struct periodic_tasks *chores, const struct options *before);

/* Returns when to call it again. */
int64_t periodic_tasks_do_due(struct periodic_tasks *chores);

/* Brings all up to date, for a dump, a change or the end. */
void periodic_tasks_do_all(struct periodic_tasks *chores);
