/* The tables that pprof, OTLP and speedscope share: strings, functions and locations. Each holds
 * only what some stack uses. Strings are numbered from 0, which is the empty string, and the others
 * from 1. */
#pragma once
#include "cli/formats/format.h"

struct function {
    uint32_t name, file; /* String numbers. */
};

struct location {
    uint32_t function, line;
    uint32_t label; /* A string number: the name as --lines shows it. */
    enum frame_kind kind;
};

/* An attribute of a sample, such as its thread. `text` is NULL for a number. */
struct label {
    const char *key, *text;
    uint64_t number;
};

/* Includes room for the labels that only pprof adds. */
enum { MAX_LABELS = 11 };

struct catalog {
    const struct folded_lines *lines;
    struct intern strings;
    struct keyed_table functions, locations;
    uint32_t *of_frame;
    struct buffer stack;
};

/* Always call catalog_free. Running out of memory shows in catalog_failed. */
void catalog_begin(struct catalog *catalog, const struct folded_lines *lines);
bool catalog_failed(const struct catalog *catalog);
void catalog_free(struct catalog *catalog);

uint32_t catalog_string(struct catalog *catalog, const char *text);

/* The locations of a line: leaf first, and the root frames of --by last. The array is valid until
 * the next call. */
const uint32_t *catalog_stack(struct catalog *catalog, const struct folded_line *line,
                              size_t *depth);

/* Fills in a line's labels, and returns how many. The lines must have been built with
 * keeps_rows. */
size_t catalog_labels(const struct catalog *catalog, const struct folded_line *line,
                      struct label labels[MAX_LABELS]);

/* In hex. */
struct span_ids {
    char trace[TRACE_DIGITS + 1], span[TRACE_DIGITS / 2 + 1];
};

/* Also needs keeps_rows. Returns false if the line's samples have no span. */
bool catalog_ids(const struct catalog *catalog, const struct folded_line *line,
                 struct span_ids *ids);

/* What pprof and OTLP call the view's values in that unit. */
struct value_type catalog_value_type(const struct view *view, enum unit unit);
