#include "cli/jfr/copy/placeholders.h"

#include "cli/profile/frames.h"
#include "common/jfr/encode.h"
#include <string.h>

static const uint64_t FIRST_ID = (uint64_t)1 << 55;

static const struct role {
    const char *type, *field;
    const char *text; /* The placeholder's text; NULL if the field leads to a record. */
} roles[PLACEHOLDER_COUNT] = {
    {"jdk.types.StackFrame", "method", NULL},
    {"jdk.types.Method", "type", NULL},
    {"jdk.types.Method", "name", UNKNOWN_METHOD_MARKER},
    {"jdk.types.Method", "descriptor", UNKNOWN_DESCRIPTOR},
    {"java.lang.Class", "name", ""},
};

static const struct role *role_of(const struct type *type, const struct field *field) {
    for (const struct role *role = roles; role < roles + PLACEHOLDER_COUNT; role++)
        if (strcmp(role->field, field->name) == 0 && strcmp(role->type, type->name) == 0)
            return role;
    return NULL;
}

static bool is_flat(const struct type *type) {
    for (size_t i = 0; i < type->field_count; i++)
        if (!type->fields[i].is_array && type->fields[i].encoding > ENCODING_STRING)
            return false;
    return type->encoding == ENCODING_STRING ||
           (type->encoding == ENCODING_FIELDS && type->field_count);
}

/* Makes the placeholder for a role, once. Returns its id, or 0 if the type has a layout that we
 * cannot fill in. */
static uint64_t make(struct placeholders *placeholders, const struct pools *pools,
                     const struct role *role, const struct type *type) {
    struct placeholder *made = &placeholders->all[role - roles];
    if (made->type || !type || !is_flat(type))
        return made->type == type ? made->id : 0;
    made->type = type;
    made->id = FIRST_ID + (uint64_t)(role - roles);
    while (pools_offset(pools, type, made->id))
        made->id += PLACEHOLDER_COUNT;
    if (type->encoding == ENCODING_STRING)
        jfr_put_string(&made->value, role->text);
    for (size_t i = 0; type->encoding == ENCODING_FIELDS && i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        const struct role *inner = role_of(type, field);
        if (field->is_array)
            jfr_put(&made->value, 0);
        else if (field->encoding == ENCODING_STRING)
            jfr_put_string(&made->value, (inner ? inner : role)->text);
        else if (field->encoding == ENCODING_FLOAT || field->encoding == ENCODING_DOUBLE)
            buffer_append(&made->value, (uint8_t[8]){0}, field->encoding == ENCODING_FLOAT ? 4 : 8);
        else
            jfr_put(&made->value,
                    inner && field->is_pooled ? make(placeholders, pools, inner, field->type) : 0);
    }
    return made->id;
}

static bool is_lost(struct pools *pools, const struct role *role, const struct type *type,
                    size_t field, uint64_t id) {
    if (!role->text)
        return !pools_offset(pools, type->fields[field].type, id);
    struct record record;
    struct text text;
    record.type = type;
    record.values[field] = id;
    pools_text(pools, &record, (int)field, &text);
    return text.size == 0;
}

uint64_t placeholders_replace(struct placeholders *placeholders, struct pools *pools,
                              const struct type *type, size_t field, uint64_t id) {
    const struct field *reference = &type->fields[field];
    const struct role *role = role_of(type, reference);
    return role && reference->type && !reference->is_array && is_lost(pools, role, type, field, id)
               ? make(placeholders, pools, role, reference->type)
               : 0;
}

size_t placeholders_count(const struct placeholders *placeholders, const struct type *type) {
    size_t count = 0;
    for (size_t i = 0; i < PLACEHOLDER_COUNT; i++)
        count += placeholders->all[i].type == type;
    return count;
}

void placeholders_put(const struct placeholders *placeholders, const struct type *type,
                      struct buffer *out) {
    for (const struct placeholder *one = placeholders->all;
         one < placeholders->all + PLACEHOLDER_COUNT; one++) {
        if (one->type != type)
            continue;
        jfr_put(out, one->id);
        buffer_append(out, one->value.data, one->value.size);
        out->failed |= one->value.failed;
    }
}

void placeholders_free(struct placeholders *placeholders) {
    for (size_t i = 0; i < PLACEHOLDER_COUNT; i++)
        buffer_free(&placeholders->all[i].value);
}
