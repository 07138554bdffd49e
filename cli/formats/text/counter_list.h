/* Counters on their way to the user, as a table or as JSON. */
#pragma once
#include "cli/base/json.h"
#include "cli/profile/profile.h"

/* Its texts are the caller's, and need not be clean. */
struct counter_value {
    const char *name, *kind, *unit;
    const char *text; /* NULL for a number. */
    int64_t value;
    const char *thread; /* NULL unless it is one thread's part. */
    int64_t id;         /* Of that thread or, with several in a recording, of the JVM; or 0. */
};

/* Starts with only the glob, which may be NULL. */
struct counter_list {
    const char *glob;
    json_object *rows;
};

/* Unless the glob rules it out. */
void counter_list_add(struct counter_list *list, struct counter_value counter);

/* Adds the latest value of each counter in the profile. */
void counter_list_add_profile(struct counter_list *list, const struct profile *profile);

size_t counter_list_count(const struct counter_list *list);

/* Prints them by name, and starts over. With `is_one_of_many`, JSON takes one line. */
bool counter_list_print(struct counter_list *list, bool as_json, bool is_one_of_many,
                        struct error *err);
void counter_list_clear(struct counter_list *list);
