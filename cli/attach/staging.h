/* Makes the agent visible to a JVM that cannot see it, until it has loaded it. */
#pragma once
#include "cli/attach/library.h"
#include "cli/attach/process.h"

struct staging {
    const struct process *process;
    char path[PATH_MAX]; /* The agent's path, as the JVM sees it. */
    char name[48];       /* The name of the temporary folder that we made. */
    int parent, folder;  /* Descriptors; -1 if we made no folder. */
    int source;          /* The agent's own file; -1 if the JVM sees that. */
    bool is_mounted;
};

/* `process` must outlive *staging. Call staging_remove whether or not it succeeds. */
bool staging_create(struct staging *staging, const struct process *process, const char *agent,
                    struct error *err);
void staging_remove(struct staging *staging);
