/* The types of docs/format.md, field by field. */
#pragma once
#include "common/jfr/schema.h"
#include <stddef.h>

/* How a field is stored, or what its number means. INLINE is a struct, field by field. */
enum form {
    PLAIN,
    POOLED,
    INLINE,
    ARRAY,
    TICKS,
    EPOCH_MILLIS,
    NANOS,
    MICROS,
    BYTES,
    FORM_COUNT,
    COUNT = PLAIN
};

struct field {
    const char *name;
    enum jfr_type type;
    enum form form;
    const char *label;
};

/* Readers replace a WRAPPER by its only field. A UNIT is an annotation that tells how to show a
 * number. */
enum kind { VALUE, WRAPPER, ANNOTATION, UNIT, EVENT };

struct type {
    enum jfr_type id;
    enum kind kind;
    const char *name, *label, *category;
    const struct field *fields;
};

extern const struct type jfr_types[];
extern const unsigned jfr_type_count;
