/* Appends entries to HotSpot's PerfMemory while the JVM's threads allocate from it too, under a
 * lock that the agent cannot take. One caller at a time, never in a signal handler. */
#pragma once
#include "common/perfdata.h"
#include <stdatomic.h>

#define PERF_NO_DEADLINE INT64_MAX

struct perf_memory {
    uint8_t *start;
    size_t size;
    _Atomic uintptr_t *top; /* PerfMemory::_top: the address of the first free byte. */

    /* Waits for a grace period: until each thread that is allocating and writing an entry at the
     * time of the call has finished. Returns false if the deadline comes first. */
    bool (*await_grace)(void *context, int64_t deadline);
    void *context;
};

/* Returns the offset of the first free byte, once all entries before it are written. Returns 0 if
 * the JVM is still starting, or at the deadline. */
size_t perf_memory_find_end(const struct perf_memory *memory, int64_t deadline);

/* Writes `count` encoded entries at `offset`, which is from perf_memory_find_end. Returns false and
 * leaves no trace if they do not fit, or if the JVM has taken that place. It waits for grace
 * periods with no deadline. */
bool perf_memory_append(const struct perf_memory *memory, size_t offset,
                        const struct buffer *entries, uint32_t count);

/* Tells readers that entries of that size were left out. */
void perf_memory_note_overflow(const struct perf_memory *memory, size_t size);
