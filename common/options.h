/* The agent's options: one table drives parsing, `--help` and docs/options.md. */
#pragma once
#include "common/error.h"
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

/* A socket's path has 107 bytes at most. */
enum { CONTROL_FOLDER_MAX = 80 };

enum timer_kind { TIMER_AUTO, TIMER_POSIX, TIMER_PERF };
enum hot_check { HOT_ASYNC, HOT_SYNC };
enum on_error { ON_ERROR_AUTO, ON_ERROR_EXIT, ON_ERROR_WARN };

/* A duration, or else an amount of bytes or samples. Both are 0 for `off`. */
struct extent {
    int64_t nanos, amount;
};

static inline bool options_is_on(struct extent extent) { return extent.nanos || extent.amount; }

/* Durations are in nanoseconds and sizes in bytes. 0 stands for `off`, `auto` or no limit. */
struct options {
    int64_t interval, java, native; /* After parsing, java and native hold what applies. */
    int64_t wait, flush, duration, depth, memory;
    int64_t timer; /* enum timer_kind */
    int64_t signal;
    int64_t onerror; /* enum on_error */
    int64_t quiet, start, keep;
    int64_t slow, counters, compiler_counters;
    int64_t hot_entries, hot_loops, hot_delay, hot_every;
    int64_t hot_check; /* enum hot_check */
    int64_t alloc, live, lock;
    struct extent ring, rotate;
    char file[PATH_MAX], stream[PATH_MAX], slow_file[PATH_MAX]; /* As typed; empty for `off`. */
    char control[CONTROL_FOLDER_MAX + 1];                       /* Empty for `off`. */
    char thread[1024]; /* Globs joined by '+'; empty for all threads. */
    char calls[1024];  /* The same for methods; empty for none. */
    uint64_t given;    /* One bit for each table row that the user set. */
    bool spares_file;  /* The name was not typed for this recording, so nothing is overwritten. */
};

void options_init(struct options *options);

/* Applies a comma-separated string (or NULL) on top of *options: later settings win.
 * On failure *options is unchanged. */
bool options_parse(struct options *options, const char *text, struct error *err);

/* The same for a later request, whose `interval` beats an earlier `java` or `native`. */
bool options_override(struct options *options, const char *text, struct error *err);

/* The same for a recording that is under way, which refuses options that it cannot change. */
bool options_change(struct options *options, const char *text, struct error *err);

/* Refuses options that make no sense together. */
bool options_check(const struct options *options, struct error *err);

/* Whether the user set the option of that name. */
bool options_has(const struct options *options, const char *name);

/* Calls `take` with each option's name, and its value as it would be typed. */
void options_list(const struct options *options,
                  void (*take)(void *context, const char *name, const char *value), void *context);

/* Whether the `thread` option lets a thread of this name be sampled. */
bool options_select_thread(const struct options *options, const char *name);

/* Prints the table for `--help`, or as the rows of docs/options.md. */
void options_print(FILE *out, bool markdown);
