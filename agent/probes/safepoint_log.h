/* Turns the JVM's totals of safepoints into one event for each. The VM thread notes the totals
 * before and after each of its operations, and the writer thread takes the differences. So the sums
 * are the JVM's own, whatever notes are missing. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A safepoint's sample has its number, its time to reach the safepoint as the weight, the operation
 * as the text, and this as its extra. */
struct safepoint_extra {
    int64_t count; /* How many began in it: 0 for a later part, and more for a sum. */
    int64_t longest, longest_reaching; /* Of those, with any earlier parts. */
    bool is_ongoing;
};

/* The VM thread, outside a safepoint. `operation` is what it begins, or "". Never blocks. */
void safepoint_log_note(const char *operation);

/* The rest is for the writer thread. Returns whether it is on, which it cannot be in a JVM without
 * PerfData. */
bool safepoint_log_set(bool is_on);

/* Queues the safepoints that have ended. `is_jvm_stalled` says that calls into the JVM hang. */
void safepoint_log_poll(bool is_jvm_stalled);

/* The same, and queues what has passed of a long safepoint that has not ended. */
void safepoint_log_catch_up(void);

size_t safepoint_log_memory(void);
