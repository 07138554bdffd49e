/* The kinds of value that options have: how each is read and shown. */
#pragma once
#include "common/options.h"
#include "common/units.h"

/* One row of the table. */
struct spec {
    const char *name;
    size_t offset; /* In struct options. */
    const struct value_kind *kind;
    const char *preset, *zero;
    int64_t min, max;
    const char *values, *meaning;
};

struct value_kind {
    bool (*parse)(const struct spec *spec, const char *text, void *field, struct error *err);
    /* Returns the text, which may lie in *room, or NULL for the row's word for 0. */
    const char *(*show)(const struct spec *spec, const void *field, struct units_text *room);
    bool has_decimals;
};

extern const struct value_kind value_duration, value_size, value_count, value_word, value_switch,
    value_signal, value_text, value_file, value_globs, value_methods, value_ring, value_rotation;

/* Names the value, the cause and the row's values. Returns false. */
bool value_refuse(const struct spec *spec, const char *text, const char *cause, struct error *err);
