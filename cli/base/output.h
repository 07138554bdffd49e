/* The output of a command. A file appears complete under its name, or not at all. */
#pragma once
#include "common/error.h"
#include <stddef.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *name; /* For messages. */
    bool is_draft;    /* The stream writes a temporary file, which output_commit renames. */
};

/* Opens `path`, or standard output for "-". Refuses a file that is one of the inputs, which may
 * include "-" for standard input. Only one output can be open at a time. */
bool output_open(struct output *output, const char *path, char *const *inputs, size_t input_count,
                 struct error *err);

/* Each of these closes the output. */
bool output_commit(struct output *output, struct error *err);
void output_abandon(struct output *output);
