/* Collects counters, and prints them as a table or as JSON. */
#pragma once
#include "cli/base/json.h"
#include "cli/profile/profile.h"

/* The texts are copied, and cleaned. */
struct counter_value {
    const char *name, *kind, *unit;
    const char *text; /* NULL for a number. */
    int64_t value;
    const char *thread; /* NULL unless the value is one thread's share. */
    int64_t id;         /* That thread's id, or the pid if a recording has several JVMs; or 0. */
};

/* Set `glob`, which may be NULL, and leave `rows` NULL. */
struct counter_list {
    const char *glob;
    json_object *rows;
};

/* Adds the counter if it matches the glob. */
void counter_list_add(struct counter_list *list, struct counter_value counter);

/* Adds the latest value of each counter in the profile. */
void counter_list_add_profile(struct counter_list *list, const struct profile *profile);

size_t counter_list_count(const struct counter_list *list);

/* Prints the counters sorted by name, and empties the list. With `is_one_of_many`, JSON takes one
 * line. */
bool counter_list_print(struct counter_list *list, bool as_json, bool is_one_of_many,
                        struct error *err);
void counter_list_clear(struct counter_list *list);
