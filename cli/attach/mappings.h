/* The entries of /proc/PID/maps that matter for attaching. */
#pragma once
#include "cli/attach/process.h"
#include <limits.h>

struct mappings {
    uintptr_t jvm; /* Where libjvm.so starts; 0 if there is none. */
    bool is_java8, is_openj9, is_musl, has_agent;
    char jvm_path[PATH_MAX], libc[PATH_MAX], perfdata[PATH_MAX]; /* Empty if there is none. */
};

/* Returns false, and leaves all zeros, if we may not read the maps. */
bool mappings_read(const struct process *process, struct mappings *mappings);
