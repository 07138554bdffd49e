/* Reads a copy of HotSpot's PerfData memory, which is also the content of an hsperfdata file. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With HotSpot's numbers. */
enum perf_kind { PERF_CONSTANT = 1, PERF_COUNTER, PERF_VARIABLE, PERF_KIND_END };
enum perf_unit {
    PERF_NONE = 1,
    PERF_BYTES,
    PERF_TICKS,
    PERF_EVENTS,
    PERF_STRING,
    PERF_HERTZ,
    PERF_UNIT_END
};

/* As recordings and JSON spell them. */
extern const char *const perf_kind_names[PERF_KIND_END], *const perf_unit_names[PERF_UNIT_END];

struct perf_entry {
    const char *name;
    const char *text; /* NULL for a number. */
    int64_t value;
    enum perf_kind kind;
    enum perf_unit unit;
};

struct perfdata {
    const uint8_t *bytes;
    size_t size, at;
    uint32_t left;
    bool has_overflowed; /* Some counters found no room. */
    const char *fault;   /* What is wrong with it, as a phrase; or NULL. */
};

struct perfdata perfdata_open(const void *bytes, size_t size);

/* Returns false after the last entry, or at a fault. The entry points into the bytes. */
bool perfdata_next(struct perfdata *data, struct perf_entry *entry);

/* Whether the name is in one of the JVM's own name spaces. */
bool perfdata_is_jvms(const char *name);
