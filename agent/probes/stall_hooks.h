/* Hooks libjvm's imports of the functions in which Java threads block inside the JVM, and reports
 * their allocation stalls and waits for a class to probes/stalls.h. */
#pragma once
#include <stdbool.h>

/* The writer thread only. Returns whether the hooks are on. */
bool stall_hooks_set(bool is_on);
