/* Runs the tool's command lines in this process, inside a temporary folder. */
#pragma once
#include "common/buffer.h"
#include "native-tests/testing.h"
#include <stdio.h>

/* The texts are valid until the next run. */
struct outcome {
    int status;
    const char *out, *err;
};

/* cmocka's group set-up and tear-down. */
int tool_enter_folder(void **state);
int tool_leave_folder(void **state);

/* Runs `sampler` with these arguments, which are split at spaces. */
struct outcome tool_run(const char *arguments);

/* Saves the bytes as a.jfr and converts them to collapsed stacks, with any further flags. */
struct outcome tool_collapse(const struct buffer *file, const char *flags);

void file_save(const char *path, const void *bytes, size_t count);

/* Returns the text, which `into` owns. */
const char *file_load(const char *path, struct buffer *into);

/* The sum of the counts of collapsed stacks. */
uint64_t collapsed_total(const char *collapsed);
