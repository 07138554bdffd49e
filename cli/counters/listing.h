/* Counters on their way to the user, as a table or as JSON. */
#pragma once
#include "cli/json.h"

/* Its texts are the caller's, and need not be clean. */
struct reading {
    const char *name, *kind, *unit;
    const char *text; /* NULL for a number. */
    int64_t value;
    const char *thread; /* NULL unless it is one thread's part. */
    int64_t id;         /* Of that thread or, with several in a recording, of the JVM; or 0. */
};

/* Starts with only the glob, which may be NULL. */
struct listing {
    const char *glob;
    json_object *rows;
};

/* Unless the glob rules it out. */
void listing_add(struct listing *listing, struct reading reading);

size_t listing_count(const struct listing *listing);

/* Prints them by name, and starts over. With `is_one_of_many`, JSON takes one line. */
bool listing_print(struct listing *listing, bool as_json, bool is_one_of_many, struct error *err);
void listing_clear(struct listing *listing);
