/* Makes the agent's files visible to a JVM that cannot see them, until it has loaded them. */
#pragma once
#include "cli/attach/library.h"
#include "cli/attach/process.h"

struct staging {
    const struct process *process;
    const struct library *library;
    char path[PATH_MAX]; /* The agent's path, as the JVM sees it. */
    char name[48];       /* The name of the temporary folder that we made. */
    int parent, folder;  /* Descriptors; -1 if we made no folder. */
    bool is_mounted;
    int sources[LIBRARY_FILES_MAX];
};

/* `process` and `library` must outlive *staging. Call staging_remove whether or not it succeeds. */
bool staging_create(struct staging *staging, const struct process *process,
                    const struct library *library, struct error *err);
void staging_remove(struct staging *staging);
