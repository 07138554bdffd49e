/* The command that shows more about a finding. */
#pragma once
#include "cli/analysis/findings/findings.h"

/* Where the samples came from. What does not apply is NULL or 0. */
struct provenance {
    char *const *paths; /* Files that the user can read again. */
    size_t path_count;
    const char *jvm;      /* The JVM as the user named it. */
    char *const *command; /* What `sampler run` ran, ended by NULL. */
    const struct globs *application;
};

/* Returns a line for a shell, which the caller frees; or NULL when out of memory. */
char *finding_command(const struct analysis *analysis, const struct finding *finding,
                      const struct provenance *provenance);
