/* What a rule is, and what it has to go by. To add one, write its functions and add a row to the
 * table in findings.c. */
#pragma once
#include "cli/analysis/findings/findings.h"

/* The lengths of a row's waits, weighed by their time. */
struct wait_lengths {
    uint64_t brief, lengthy; /* The time in waits under BRIEF_WAIT, and in the others. */
    double sum;              /* Of each lengthy wait's length times its weight. */
};

/* What all rules share. Times are in nanoseconds. */
struct context {
    const struct analysis *analysis;
    const struct profile *profile;
    const struct row *rows;
    size_t row_count;
    uint64_t recorded;        /* Summed over the JVMs of one program, so that rates are for one. */
    uint64_t application_cpu; /* Of the threads that run Java code. */
    uint64_t busy;            /* That, and the waits that are certainly part of their work. */
    uint64_t cpu, gc_cpu, cpu_waits; /* Of all threads. */
    struct wait_lengths *lengths;    /* For each row. */
    bool *ends_tasks;                /* For each thread: it was seen waiting for its next task. */
    bool *is_explained;       /* For each row: it is in a finding already, or of another program. */
    bool *is_chosen;          /* For each row: it is part of the current evidence. */
    bool *has_subject;        /* For each row: its stack has the subject. */
    uint32_t subject;         /* The method that the current rule's `choose` returned. */
    uint64_t explained_stops; /* The time in safepoints that findings are about already. */
    bool has_explicit_gc;     /* A finding has put most of the pauses down to System.gc. */
    bool lacks_collections;   /* As in struct findings. */
    bool is_out_of_memory;
};

/* What one group of rows shows. */
struct evidence {
    uint32_t group;
    uint64_t weight;           /* In the rows' unit. */
    uint64_t running, blocked; /* Parts of it. The rest of a time is waiting for a CPU. */
    uint64_t uneven;           /* The part in uneven samples. */
    uint32_t site, pool;       /* Those with the most weight. */
    uint64_t at_method;        /* The weight of the sites in that site's method. */
    struct row_facts facts;    /* Of that site's heaviest row. */
    uint32_t thread;           /* The one with the most weight, */
    uint64_t in_thread;        /* and that weight. */
    uint32_t threads;          /* How many have samples in it. */
    uint32_t constant_threads; /* How many were there for nearly the whole recording. */
    uint64_t in_short_tasks;   /* The weight in requests, or in tasks of threads that end tasks. */
    struct wait_lengths lengths;
};

#define NO_GROUP UINT32_MAX

struct rule {
    const char *name;
    unsigned activities; /* It bears on the views that have any of these. */
    int view;            /* The view that shows more. */
    /* Optional: picks a method, for which `group` can then consult has_subject; or NO_METHOD. */
    uint32_t (*choose)(struct context *context);
    /* Puts a row in a group, or returns NO_GROUP. The heaviest groups are judged one by one. NULL
     * for a rule that needs no rows, which is judged once for each JVM, with that as its group. */
    uint32_t (*group)(const struct context *context, size_t row);
    double least_rate; /* Groups with less weight than this, per second, are not judged. */
    /* Returns whether the evidence is a finding. If so it has set the text, and whatever else
     * differs from the evidence's own weight and site. */
    bool (*judge)(struct context *context, const struct evidence *evidence,
                  struct finding *finding);
};

extern const struct rule overhead_rule, bursts_rule, hot_site_rule, hot_caller_rule, cpu_quota_rule,
    cpu_shortage_rule, pool_rule, database_rule, lock_rule, slow_wait_rule, allocation_rule,
    live_rule, gc_rule, heap_growth_rule;
extern const struct rule tail_rule;
extern const struct rule late_thread_rule, safepoint_requester_rule, safepoints_rule, stall_rule,
    class_init_rule, deoptimization_rule;
extern const struct rule pinning_rule, carrier_shortage_rule;

static inline bool row_is(const struct context *context, size_t row, unsigned activities) {
    return 1U << context->rows[row].key.activity & activities;
}

static inline bool row_is_running(const struct context *context, size_t row) {
    return row_is(context, row, views[VIEW_CPU].activities);
}

static inline bool row_waits_for_cpu(const struct context *context, size_t row) {
    return context->rows[row].key.state == STATE_WAITING_FOR_CPU;
}

static inline bool row_waits_for_carrier(const struct context *context, size_t row) {
    return context->rows[row].key.state == STATE_WAITING_FOR_CARRIER;
}

static inline bool row_is_blocked(const struct context *context, size_t row) {
    return row_is(context, row, OFF_CPU | WITH(IN_NATIVE)) && !row_waits_for_cpu(context, row) &&
           !row_waits_for_carrier(context, row);
}

/* Running, or preempted while it ran. */
static inline bool row_is_runnable(const struct context *context, size_t row) {
    return row_is_running(context, row) ||
           (row_waits_for_cpu(context, row) && !context->analysis->rows[row].wait);
}

/* NO_METHOD, which is also NO_GROUP, if the row's stack has no Java frame. */
static inline uint32_t row_site_method(const struct context *context, size_t row) {
    return analysis_sites(context->analysis, NULL)[context->analysis->rows[row].site].method;
}

/* How many threads, or CPUs, that much time stands for on average. */
static inline double context_average(const struct context *context, uint64_t nanos) {
    return (double)nanos / (double)context->recorded;
}

static inline double context_per_second(const struct context *context, uint64_t weight) {
    return 1e9 * context_average(context, weight);
}

/* A pause's CPU time is counted once. */
static inline uint64_t context_collector_time(const struct context *context) {
    uint64_t paused = context->profile->paused.nanos;
    return paused > context->gc_cpu ? paused : context->gc_cpu;
}

static inline bool lacks_cpus(const struct context *context) {
    return context->cpu && context_average(context, context->cpu_waits) >= 1 &&
           context->cpu_waits / 3 >= context->cpu / 2;
}

/* Without CPUs, a lock's holder and a backend on the same machine are slow too. */
static inline bool is_symptom_of_shortage(const struct context *context,
                                          const struct evidence *evidence) {
    return lacks_cpus(context) && !evidence->constant_threads &&
           evidence->weight < context->cpu_waits / 2;
}
