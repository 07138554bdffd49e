/* The lines of a report's view, without those of threads that wait for work. */
#pragma once
#include "cli/formats/format.h"

struct busy_lines {
    const struct folded_lines *lines; /* All of the report's, if none is left out. */
    bool *is_idle;                    /* For each row of the profile; NULL if none is left out. */
    uint64_t idle_weight;
    size_t idle_threads; /* How many threads have some of that. */
    struct folded_lines own;
};

/* Call busy_lines_free whether or not it succeeds. */
bool busy_lines_build(struct busy_lines *busy, const struct report *report, struct error *err);
void busy_lines_free(struct busy_lines *busy);
