/* The options of async-profiler that the agent accepts, with the meaning that they have there. */
#pragma once
#include "common/options.h"

/* What one string of options has named so far. */
struct aliases {
    bool has_event; /* The string has `event=`, so its numbers are async-profiler's too. */
    unsigned events;
    struct units_text value;
};

struct aliases option_aliases_begin(const char *text);

/* Rewrites an option as one of ours, or sets *key to NULL if there is nothing left to apply. *value
 * is NULL if there was no '='. */
bool option_aliases_translate(struct aliases *aliases, const char **key, const char **value,
                              struct error *err);

/* After the last option: turns on the events that were named, where no option has said how. With
 * `event=`, async-profiler records no others, so unless `only_adds` that can turn `interval` off.
 */
void option_aliases_finish(const struct aliases *aliases, struct options *options, bool only_adds);

/* Reads a time in async-profiler's units: nanoseconds, or n, u or m for ns, us or ms. Returns it in
 * ours, in *scratch, or else `text` itself. */
const char *option_aliases_time(const char *text, struct units_text *scratch);
