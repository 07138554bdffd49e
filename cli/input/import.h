/* What the readers of pprof and of collapsed stacks share. Their samples are sums, which have no
 * time of day. */
#pragma once
#include "cli/profile/sample.h"
#include "common/error.h"

/* How many bytes at a file's start tell its format. */
enum { IMPORT_START_BYTES = 8192 };

/* What the user reads where a file gives no thread. */
#define IMPORT_NO_THREAD "not recorded"

/* The reading of one file. Messages do not name the file. */
struct import {
    struct profile *profile;
    FILE *file;
    uint64_t size;
    const char *name;            /* Stands in for the name of a JVM. */
    struct error *warning, *err; /* The warning starts empty. */
};

/* Adds an entry that stands for the file, or for one of its processes, to the profile's JVMs, and
 * returns its number plus one. Returns 0 if --jvm leaves it out. */
uint32_t import_add_process(const struct import *import, uint64_t pid, struct range extent);

/* An activity that is in the view, and in as few others as can be. */
enum activity import_activity(const struct view *view);

/* Adds the sample if the selection's view, state and globs for frames take it. `is_selected` is the
 * verdict of its other filters. */
void import_add_sample(const struct import *import, struct sample *sample, bool is_selected);

/* Appends to the warning. */
__attribute__((format(printf, 2, 3))) void import_warn(const struct import *import,
                                                       const char *format, ...);
