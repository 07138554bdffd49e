/* The value of one of a running JVM's -XX switches. */
#pragma once
#include "cli/attach/mappings.h"

enum vm_flag { VM_FLAG_UNKNOWN, VM_FLAG_OFF, VM_FLAG_ON };

/* Reads it from the JVM's memory, without stopping it. That takes the right to trace the process,
 * which many systems give to root alone. */
enum vm_flag vm_flag_read(const struct process *process, const struct mappings *mappings,
                          const char *name);
