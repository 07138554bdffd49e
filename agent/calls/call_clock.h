/* The clock that times calls. Its two readings are most of what timing a call costs, so it is the
 * processor's own counter, read without waiting for earlier instructions. Where the kernel does not
 * trust that counter, it is the clock of now(). */
#pragma once
#include "agent/arch/arch.h"
#include "agent/base/clock.h"
#include <stdatomic.h>

/* 0 if the counter is not used. */
extern _Atomic double call_clock_nanos_per_tick;

/* With the private descriptor table, before the first reading. The first call takes 2 ms. */
void call_clock_calibrate(void);

/* Any thread. Positive. */
static inline int64_t call_clock_read(void) {
    return atomic_load_explicit(&call_clock_nanos_per_tick, memory_order_relaxed) > 0
               ? arch_read_counter()
               : now();
}

/* The nanoseconds since a reading; at least 1, though the processors' counters differ a little. */
static inline int64_t call_clock_since(int64_t start) {
    double scale = atomic_load_explicit(&call_clock_nanos_per_tick, memory_order_relaxed);
    return max_i64(
        scale > 0 ? (int64_t)((double)(arch_read_counter() - start) * scale) : now() - start, 1);
}
