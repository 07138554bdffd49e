/* The agent's options: one table drives parsing, `--help` and docs/options.md. */
#pragma once
#include "common/error.h"
#include "common/option_table.h"
#include <stdint.h>
#include <stdio.h>

enum timer_kind { TIMER_AUTO, TIMER_POSIX, TIMER_PERF };
enum hot_check { HOT_ASYNC, HOT_SYNC };
enum on_error { ON_ERROR_AUTO, ON_ERROR_EXIT, ON_ERROR_WARN };

/* A duration, or else an amount of bytes or samples. Both are 0 for `off`. */
struct extent {
    int64_t nanos, amount;
};

static inline bool options_is_on(struct extent extent) { return extent.nanos || extent.amount; }

/* The field that each kind of value is stored in. */
#define OPTION_FIELD_value_duration(field, max) int64_t field
#define OPTION_FIELD_value_size(field, max) int64_t field
#define OPTION_FIELD_value_count(field, max) int64_t field
#define OPTION_FIELD_value_word(field, max) int64_t field
#define OPTION_FIELD_value_switch(field, max) int64_t field
#define OPTION_FIELD_value_signal(field, max) int64_t field
#define OPTION_FIELD_value_ring(field, max) struct extent field
#define OPTION_FIELD_value_rotation(field, max) struct extent field
#define OPTION_FIELD_value_text(field, max) char field[(max) + 1]
#define OPTION_FIELD_value_file(field, max) char field[(max) + 1]
#define OPTION_FIELD_value_globs(field, max) char field[(max) + 1]
#define OPTION_FIELD_value_methods(field, max) char field[(max) + 1]

#define OPTION_AS_FIELD(field, sharing, name, kind, preset, zero, min, max, ...) \
    OPTION_FIELD_##kind(field, max);
#define OPTION_AS_ID(field, ...) OPTION_##field,

enum option_id { OPTIONS(OPTION_AS_ID) OPTION_COUNT };

/* A set of options is a word with one of these bits for each. */
#define OPTION_BIT(field) (UINT64_C(1) << OPTION_##field)
_Static_assert(OPTION_COUNT <= 64, "a set of options no longer fits in a word");

/* One field for each row of option_table.h. Durations are in nanoseconds and sizes in bytes. 0 or
 * empty text stands for `off`, `auto`, no limit, or all threads. Paths are as typed. After parsing,
 * `java` and `native` hold the intervals that apply, whether or not they came from `interval`. */
struct options {
    OPTIONS(OPTION_AS_FIELD)
    uint64_t given; /* The set of options that the user named. */
    /* The set of options that are on although nobody asked for them. Their sources are left out
     * without a warning where they cannot be had, and get a smaller budget. */
    uint64_t optional;
    /* `file` was not typed for this recording, so no existing file is overwritten. */
    bool keeps_existing_file;
};

void options_init(struct options *options);

/* Applies a comma-separated string (or NULL) on top of *options: later settings win.
 * On failure *options is unchanged. */
bool options_parse(struct options *options, const char *text, struct error *err);

/* As options_parse, for a request on top of the defaults: an `interval` in `text` overrides the
 * `java` and `native` that were set before. */
bool options_override(struct options *options, const char *text, struct error *err);

/* As options_override, for a recording that is under way. Refuses options that cannot change. */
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
