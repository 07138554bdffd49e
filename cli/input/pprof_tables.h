/* Parses pprof's profile.proto. protobuf-c decodes one field of the Profile at a time, so memory
 * does not grow with the number of samples. */
#pragma once
#include "cli/input/import.h"
#include <pprof.pb-c.h>

enum { PPROF_MAX_COLUMNS = 64 };

/* Here, as in the file, a text is an index into the table of strings. */
struct pprof_type {
    uint64_t type, unit;
};

struct pprof_mapping {
    uint64_t start, offset, file;
};

struct pprof_function {
    uint64_t name, file;
};

struct pprof_line {
    uint64_t function, number;
};

struct pprof_location {
    uint64_t mapping, address;
    size_t first_line, line_count; /* In `lines`, with the innermost inlined function first. */
};

/* From an id to a row. */
struct pprof_table {
    struct map indexes; /* Each plus one. */
    struct buffer rows;
};

/* All of a file but its samples. Starts as all zeros. */
struct pprof_tables {
    struct pprof_type columns[PPROF_MAX_COLUMNS], period_type;
    size_t column_count;
    int64_t period, start_nanos, duration_nanos;
    uint64_t smallest[PPROF_MAX_COLUMNS]; /* Of each column's values that are not 0. */
    uint64_t last_string; /* The highest index that a sample type, label or function has. */
    struct pprof_table mappings, functions, locations;
    struct buffer lines, strings, string_starts;
};

/* Whether the bytes, which may end anywhere, start like a Profile. */
bool pprof_tables_accept(const uint8_t *start, size_t count);

/* Call pprof_tables_free whether or not it succeeds. */
bool pprof_tables_read(struct pprof_tables *tables, const struct import *import);
void pprof_tables_free(struct pprof_tables *tables);

/* Reads the file again, and passes on each sample until `visit` fails. */
bool pprof_tables_visit(const struct import *import,
                        bool (*visit)(void *context, const Pprof__InputSample *sample),
                        void *context);

/* "" if the file lacks it. */
const char *pprof_string(const struct pprof_tables *tables, uint64_t index);

static inline size_t pprof_string_count(const struct pprof_tables *tables) {
    return tables->string_starts.size / sizeof(uint32_t);
}

/* NULL if the file lacks it. */
const void *pprof_row(const struct pprof_table *table, uint64_t id, size_t row_size);
