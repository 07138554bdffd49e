/* What C code adds to counters, in a block of slots for each thread. Any thread, never a signal
 * handler. */
#pragma once
#include "agent/counters/metrics.h"

/* Before the first native_counters_add. Returns false if the process has no thread-specific key
 * left. */
bool native_counters_begin(void);

void native_counters_add(const struct metric *counter, uint64_t amount);
uint64_t native_counters_sum(const struct metric *counter);

/* Sets whether additions by the JIT compiler's threads are counted from now on. */
void native_counters_include_compiler(bool includes);

/* Brings the values in metrics.h up to date with those sums. */
void native_counters_read(void);

/* Calls `take` with what each thread has added. A lock is held, so `take` must not add to a
 * counter. */
void native_counters_list_parts(const struct metric *counter, metric_part_taker *take,
                                void *context);
