/* The format of HotSpot's PerfData memory, which is also the content of an hsperfdata file. */
#pragma once
#include "common/buffer.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The values are HotSpot's own. */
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

/* The names of the kinds and units, as recordings and JSON spell them. */
extern const char *const perf_kind_names[PERF_KIND_END], *const perf_unit_names[PERF_UNIT_END];

struct perf_entry {
    const char *name;
    const char *text; /* NULL for a number. */
    int64_t value;
    enum perf_kind kind;
    enum perf_unit unit;
};

/* HotSpot's PerfDataPrologue, in the machine's byte order. The entries follow one another from
 * `first_entry` on, and each starts with its size as a uint32_t. */
struct perf_prologue {
    uint8_t magic[4], byte_order, major_version, minor_version, accessible;
    uint32_t used, overflow; /* In bytes. */
    int64_t modified;
    uint32_t first_entry, entry_count;
};

/* A cursor over the entries. */
struct perfdata {
    const uint8_t *bytes;
    size_t size, at;
    uint32_t left;
    bool has_overflowed; /* Some counters found no room. */
    const char *fault;   /* What is wrong with the data, as a phrase; or NULL. */
    const void *value;   /* Where the entry that was read last has its value. */
};

/* Checks the prologue, and sets `fault` if it is bad. The bytes must outlive the cursor. */
struct perfdata perfdata_open(const void *bytes, size_t size);

/* Reads the next entry. Returns false after the last one, or after setting `fault`. The entry's
 * strings point into the bytes that were given to perfdata_open. */
bool perfdata_next(struct perfdata *data, struct perf_entry *entry);

/* Appends the entry to *out, with `text_size` bytes for a text and its NUL. Returns the offset of
 * its value in *out, or 0 when out of memory. */
size_t perfdata_encode(struct buffer *out, const struct perf_entry *entry, size_t text_size);

/* Whether the name is in one of the JVM's own name spaces. */
bool perfdata_is_jvms(const char *name);
