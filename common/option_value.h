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
    const char *values, *description;
};

struct value_kind {
    bool (*parse)(const struct spec *spec, const char *text, void *field, struct error *err);
    /* Returns the text, which may lie in *scratch, or NULL to show the spec's `zero` word. */
    const char *(*show)(const struct spec *spec, const void *field, struct units_text *scratch);
    bool has_decimals;
};

extern const struct value_kind value_duration, value_size, value_count, value_word, value_switch,
    value_signal, value_text, value_file, value_globs, value_methods, value_ring, value_rotation;

/* Sets an error that names the value, the cause and the valid values. Returns false. */
bool value_refuse(const struct spec *spec, const char *text, const char *cause, struct error *err);
