/* Writes an event by the names of its fields, for events that are rare enough for a search by name.
 * A field that is added to the type in types.c then needs no change in the writer. */
#pragma once
#include "common/jfr/encode.h"

/* `text` is for a string field, and `number` for any other. */
struct jfr_value {
    const char *field;
    uint64_t number;
    const char *text;
};

/* Appends a whole event of one of the types in types.c. `values` ends with
 * a NULL `field`. Fields that it leaves out are 0, null or empty, and values that name no field are
 * ignored. */
void jfr_put_named_event(struct buffer *out, enum jfr_type type, const struct jfr_value *values);
