/* Points in time, as people type and read them. Without a zone, they are in the local one. */
#pragma once
#include "cli/profile/selection.h"
#include "common/error.h"

/* All zeros is a moment that was not given. */
struct moment {
    const char *flag, *text; /* As typed. */
    enum { MOMENT_EXACT, MOMENT_AFTER_START, MOMENT_BEFORE_END, MOMENT_OF_DAY } kind;
    uint64_t nanos; /* Since 1970, the start, the end or midnight. */
};

/* ISO 8601, 14:03:20, +30s or -30s. */
bool moment_parse(struct moment *moment, const char *flag, const char *text, struct error *err);

/* Gives nanoseconds since 1970, or 0 if the moment was not given. `extent` is that of the
 * recordings, which MOMENT_EXACT does not need. Fails if they hold a time of day twice. */
bool moment_resolve(const struct moment *moment, struct range extent, uint64_t *nanos,
                    struct error *err);

struct moment_text {
    char text[64];
};

/* 2026-01-31 14:03:20 CET, with or without milliseconds. moment_parse takes it back. */
struct moment_text moment_format(uint64_t nanos, bool is_precise);
