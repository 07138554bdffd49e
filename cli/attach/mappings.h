/* What a process has mapped that matters to an attach. */
#pragma once
#include "cli/attach/process.h"
#include <limits.h>

struct mappings {
    uintptr_t jvm; /* Where libjvm.so starts; 0 if there is none. */
    bool is_java8, is_openj9, is_musl, has_agent;
    char libc[PATH_MAX], perfdata[PATH_MAX]; /* Empty if there is none. */
};

/* Returns false, with all zeros, if we may not look. */
bool mappings_read(const struct process *process, struct mappings *mappings);
