/* What C code adds to counters. Any thread. */
#pragma once
#include "agent/counters/metrics.h"

/* Before the first add. Returns false if the process has no room for it. */
bool native_counters_begin(void);

void native_counters_add(const struct metric *counter, uint64_t amount);
uint64_t native_counters_sum(const struct metric *counter);

/* Whether what the JIT compiler's threads add from now on is counted. */
void native_counters_include_compiler(bool includes);

/* Brings the counters up to date with those sums. */
void native_counters_read(void);

/* `take` must not add to a counter. */
void native_counters_list_parts(const struct metric *counter, metric_part_taker *take,
                                void *context);
