/* Parses and formats points in time. A time without a zone is local. */
#pragma once
#include "cli/base/range.h"
#include "common/error.h"

/* The value of --from or --to. All zeros means that the flag was not given. */
struct time_arg {
    const char *flag, *text; /* As typed. */
    enum { TIME_ARG_EXACT, TIME_ARG_AFTER_START, TIME_ARG_BEFORE_END, TIME_ARG_OF_DAY } kind;
    uint64_t nanos; /* By `kind`: since 1970, after the start, before the end, or since midnight. */
};

/* Takes ISO 8601, 14:03:20, +30s or -30s. */
bool time_arg_parse(struct time_arg *when, const char *flag, const char *text, struct error *err);

/* Sets *nanos to the time since 1970, or to 0 if the flag was not given. `extent` is the range that
 * the recordings cover, which TIME_ARG_EXACT does not need. Fails for a time of day that occurs
 * twice in that range. */
bool time_arg_resolve(const struct time_arg *when, struct range extent, uint64_t *nanos,
                      struct error *err);

struct timestamp_text {
    char text[64];
};

/* As in 2026-01-31 14:03:20 CET, with milliseconds if `is_precise`. time_arg_parse accepts the
 * result. */
struct timestamp_text timestamp_format(uint64_t nanos, bool is_precise);
