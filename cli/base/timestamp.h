/* Points in time, as people type and read them. Without a zone, they are in the local one. */
#pragma once
#include "cli/base/range.h"
#include "common/error.h"

/* All zeros is a moment that was not given. */
struct time_arg {
    const char *flag, *text; /* As typed. */
    enum { TIME_ARG_EXACT, TIME_ARG_AFTER_START, TIME_ARG_BEFORE_END, TIME_ARG_OF_DAY } kind;
    uint64_t nanos; /* Since 1970, the start, the end or midnight. */
};

/* ISO 8601, 14:03:20, +30s or -30s. */
bool time_arg_parse(struct time_arg *when, const char *flag, const char *text, struct error *err);

/* Gives nanoseconds since 1970, or 0 if the moment was not given. `extent` is that of the
 * recordings, which TIME_ARG_EXACT does not need. Fails if they hold a time of day twice. */
bool time_arg_resolve(const struct time_arg *when, struct range extent, uint64_t *nanos,
                      struct error *err);

struct timestamp_text {
    char text[64];
};

/* 2026-01-31 14:03:20 CET, with or without milliseconds. time_arg_parse takes it back. */
struct timestamp_text timestamp_format(uint64_t nanos, bool is_precise);
