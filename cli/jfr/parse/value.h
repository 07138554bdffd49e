/* Decodes values at the cursor as the metadata describes them. Failures are left in in->fault. */
#pragma once
#include "cli/jfr/parse/limits.h"
#include "cli/jfr/parse/metadata.h"

/* An event or pool entry. values[i] is field i's number or pool id; for anything larger (a
 * string, an array, an inline record) it is the offset of the value in the file. */
struct record {
    const struct type *type;
    uint64_t values[LIMIT_FIELDS];
};

/* UTF-8 as the file has it, so perhaps invalid. Ends in a NUL, and holds no other. */
struct text {
    size_t size;
    char bytes[LIMIT_NAME_BYTES + 1];
};

bool value_skip(struct input *in, const struct type *type);
bool value_read_record(struct input *in, const struct type *type, struct record *out);

/* As value_read_record, but may leave the cursor anywhere. That saves skipping the last field, such
 * as a stack's frames. */
bool value_peek_record(struct input *in, const struct type *type, struct record *out);

/* Null reads as empty. If the string is kept in the pool of strings, leaves *out empty, sets
 * *pool_id and returns true. */
bool value_read_string(struct input *in, struct text *out, uint64_t *pool_id);

/* The number or pool id in a field. 0 if `field` is -1, or holds any other kind of value. */
static inline uint64_t value_number(const struct record *record, int field) {
    if (field < 0 || record->type->fields[field].is_array ||
        record->type->fields[field].encoding > ENCODING_BYTE)
        return 0;
    return record->values[field];
}

static inline uint64_t value_named(const struct record *record, const char *name) {
    return value_number(record, metadata_field(record->type, name));
}
