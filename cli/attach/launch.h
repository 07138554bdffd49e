/* Reconstructs a JVM's launch options from its command line, its environment and the files that
 * those name. */
#pragma once
#include "cli/attach/vm_flag.h"

struct launch {
    struct buffer options; /* Each ends in a NUL. Later ones win. */
    char main[PATH_MAX];   /* The main class, jar, module or source file; else the program. */
    bool is_whole;         /* The program is `java`, and every file could be read. */
};

void launch_read(const struct process *process, struct launch *launch);
void launch_free(struct launch *launch);

/* The value of a boolean -XX flag. Returns `preset` if no option names the flag and the launch
 * `is_whole`. */
enum vm_flag launch_flag(const struct launch *launch, const char *name, enum vm_flag preset);

/* The option that loads sampler's agent, or NULL. */
const char *launch_agent(const struct launch *launch);
