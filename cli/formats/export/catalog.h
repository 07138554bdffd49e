/* The tables that other tools' formats share: strings, functions and locations. Each holds only
 * what some stack uses. Strings count from 0, which is empty, and the others from 1. */
#pragma once
#include "cli/formats/format.h"

struct function {
    uint32_t name, file; /* Strings. */
};

struct location {
    uint32_t function, line;
    uint32_t label; /* A string: the name as --lines has it. */
    enum frame_kind kind;
};

/* What a row says of its samples, beside their stack. `text` is NULL for a number. */
struct label {
    const char *key, *text;
    uint64_t number;
};

/* With room for those that only pprof has. */
enum { MAX_LABELS = 8 };

struct catalog {
    const struct folded_lines *lines;
    struct intern strings;
    struct keyed_table functions, locations;
    uint32_t *of_frame;
    struct buffer stack;
};

/* Call catalog_free whatever comes of it. */
void catalog_begin(struct catalog *catalog, const struct folded_lines *lines);
bool catalog_failed(const struct catalog *catalog);
void catalog_free(struct catalog *catalog);

uint32_t catalog_string(struct catalog *catalog, const char *text);

/* The locations of a line, leaf first and root frames last. They last until the next call. */
const uint32_t *catalog_stack(struct catalog *catalog, const struct folded_line *line,
                              size_t *depth);

/* Needs lines that keep their rows. Returns how many there are. */
size_t catalog_labels(const struct catalog *catalog, const struct folded_line *line,
                      struct label labels[MAX_LABELS]);

/* In hex. */
struct span_ids {
    char trace[TRACE_DIGITS + 1], span[TRACE_DIGITS / 2 + 1];
};

/* The same. Returns false if its samples have no span. */
bool catalog_ids(const struct catalog *catalog, const struct folded_line *line,
                 struct span_ids *ids);

/* What pprof and OTLP call the view's values in that unit. */
struct value_type catalog_value_type(const struct view *view, enum unit unit);
