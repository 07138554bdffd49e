/* Where `sampler push` sends profiles, and under which name. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each field holds the flag of the same name, and is NULL or 0 unless that was given. */
struct push_settings {
    const char *url, *name, *tenant, *ca_file;
    const char *labels[32];
    size_t label_count;
    int64_t every;   /* In nanoseconds. */
    int64_t backlog; /* In bytes. */
    bool redate;
};
