/* Puts the agent's files where a JVM can load them, for as long as that takes. */
#pragma once
#include "cli/attach/library.h"
#include "cli/attach/process.h"

struct staging {
    const struct process *process;
    const struct library *library;
    char path[PATH_MAX]; /* Of the agent, as the JVM sees it. */
    char name[48];       /* Of the folder that we made. */
    int parent, folder;  /* -1 if we made none. */
    bool is_mounted;
    int sources[LIBRARY_FILES_MAX];
};

/* Both arguments must outlive the delivery. Call staging_remove whether or not it succeeds. */
bool staging_create(struct staging *staging, const struct process *process,
                    const struct library *library, struct error *err);
void staging_remove(struct staging *staging);
