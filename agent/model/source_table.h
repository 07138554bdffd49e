/* The sources of events. The row X(name) stands for `const struct source name_source`, which
 * agent/sources/name.c defines; sources/source.h describes it. The table lies in this layer so that
 * a sample can name its source. */
#pragma once

/* Sources are started in this order. `time` must be first, since a zeroed sample is one of its. */
/* clang-format off */
#define SOURCES(X) \
    X(time)        \
    X(gc_pause)    \
    X(safepoint)   \
    X(stall)       \
    X(deopt)       \
    X(slow)        \
    X(counters)    \
    X(cpu_load)    \
    X(live)        \
    X(alloc)       \
    X(lock)        \
    X(blame)       \
    X(latency)     \
    X(calls)
/* clang-format on */

#define SOURCE_AS_ID(name) SOURCE_##name,
enum source_id { SOURCES(SOURCE_AS_ID) SOURCE_COUNT };
