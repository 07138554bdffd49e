/* What each row of a profile means to the application's authors: where in their code it lies, what
 * the thread was doing there, whether it was only waiting for work, and in which pool. */
#pragma once
#include "cli/analysis/origin.h"
#include "cli/analysis/roles.h"

#define NO_METHOD UINT32_MAX

struct method_facts {
    uint8_t origin; /* An enum origin. */
    struct role role;
};

/* A line of code, and what it was doing. Its label is as in "Orders.load:88 → socket read". */
struct site {
    uint32_t method; /* NO_METHOD if the stack has no Java frame. */
    uint32_t line;   /* 0 if unknown. */
    uint32_t action; /* A number in analysis.texts; empty for the method's own code. */
};

enum purpose {
    PURPOSE_WORK,    /* The thread runs, or its wait holds up the work that it has. */
    PURPOSE_UNCLEAR, /* The stack is like that of a loop between two rounds, but may be work. */
    PURPOSE_IDLE,    /* It waits for work. */
};

struct row_facts {
    uint32_t site;
    uint8_t purpose, wait, operation; /* Each is the enum of that name. */
    uint8_t flags;                    /* The ROLE_ bits of all its frames. */
    uint8_t depth;                    /* The number of the application's frames, up to 255. */
};

/* Threads whose names differ only in numbers. A thread that is unlike all others is a pool too. */
struct pool {
    uint32_t name;         /* A number in analysis.texts, as in "http-nio-8080-exec-*". */
    uint32_t threads;      /* A thread that was renamed counts once. */
    bool is_unmounted;     /* It is of virtual threads, and `threads` is their mean number. */
    uint32_t first_thread; /* A thread's number. */
    /* In nanoseconds: the time that its threads were not idle, and the recorded time of each. */
    uint64_t busy, capacity;
};

/* The arrays are indexed by the profile's numbers. The profile must not change meanwhile, or be
 * reversed. Sites have lines only if it keeps them (detail.java_lines). */
struct analysis {
    const struct profile *profile;
    struct method_facts *methods;
    struct row_facts *rows;
    uint32_t *pool_of_thread;
    uint32_t *latest_thread; /* A thread has a number for each name. This gives that of its last. */
    struct keyed_table sites, pools;
    struct intern texts;
};

/* `application` has the globs of --app, if any. Returns false when out of memory. Call
 * analysis_free in either case. */
bool analysis_build(struct analysis *analysis, const struct profile *profile,
                    const struct globs *application);
void analysis_free(struct analysis *analysis);

/* `count` may be NULL. */
static inline const struct site *analysis_sites(const struct analysis *analysis, size_t *count) {
    return keyed_rows(&analysis->sites, count);
}

static inline const struct pool *analysis_pools(const struct analysis *analysis, size_t *count) {
    return keyed_rows(&analysis->pools, count);
}

static inline const char *analysis_text(const struct analysis *analysis, uint32_t number) {
    return intern_get(&analysis->texts, number, NULL);
}

static inline bool analysis_is_idle(const struct analysis *analysis, size_t row) {
    return analysis->rows[row].purpose == PURPOSE_IDLE;
}

/* Returns, for each row, whether a ranking leaves it out: the idle ones, unless `shows_idle`. Adds
 * those to *idle. The caller frees the result, which is NULL when out of memory. */
bool *analysis_mark_idle(const struct analysis *analysis, bool shows_idle, struct amount *idle);

/* Whether any method is the application's. */
bool analysis_has_application(const struct analysis *analysis);
