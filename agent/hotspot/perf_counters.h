/* Finds the JVM's own PerfData counters, so that they can be read in place. */
#pragma once
#include <stdint.h>

/* The start of the JVM's PerfData, or 0 if it has none or that is not where its tables say. */
uintptr_t perf_counters_start(void);

/* Any thread, never a signal handler. The address of the counter's int64_t or text, which HotSpot
 * never unmaps. NULL if there is no such counter, as with -XX:-UsePerfData. */
const volatile void *perf_counters_find(const char *name);

/* Removes the JVM's file in /tmp/hsperfdata_USER, if it has one, as the JVM does when it exits. */
void perf_counters_remove_file(void);
