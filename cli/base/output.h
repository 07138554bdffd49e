/* Where a result goes. A file appears whole under its name, or not at all. */
#pragma once
#include "common/error.h"
#include <stddef.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *name; /* For messages. */
    bool is_draft;    /* The stream is of a file that will replace the one named. */
};

/* Opens `path`, or standard output for "-". Refuses to write to any of the inputs, of which one
 * may be "-" too. Only one output can be open at a time. */
bool output_open(struct output *output, const char *path, char *const *inputs, size_t input_count,
                 struct error *err);

/* Each of these closes the output. */
bool output_commit(struct output *output, struct error *err);
void output_abandon(struct output *output);
