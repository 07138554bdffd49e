/* Reads a boolean -XX flag of a running JVM. */
#pragma once
#include "cli/attach/mappings.h"

enum vm_flag { VM_FLAG_UNKNOWN, VM_FLAG_OFF, VM_FLAG_ON };

/* Reads the flag from the JVM's memory, without stopping the JVM. That needs the right to trace the
 * process, which many systems give only to root. */
enum vm_flag vm_flag_read(const struct process *process, const struct mappings *mappings,
                          const char *name);
