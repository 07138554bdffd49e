#include "common/jfr/named_event.h"

#include "common/jfr/types.h"
#include <string.h>

static struct jfr_value find_value(const struct jfr_value *values, const char *field) {
    while (values->field && strcmp(values->field, field) != 0)
        values++;
    return values->field ? *values : (struct jfr_value){0};
}

static void put_fields(struct buffer *out, enum jfr_type type, const struct jfr_value *values) {
    const struct type *declared = jfr_types;
    while (declared->id != type)
        declared++;
    for (const struct field *field = declared->fields; field->name; field++) {
        struct jfr_value value = find_value(values, field->name);
        if (field->form == INLINE)
            put_fields(out, field->type, &(struct jfr_value){0});
        else if (field->type == JFR_STRING)
            jfr_put_string(out, value.text);
        else
            jfr_put(out, value.number);
    }
}

void jfr_put_named_event(struct buffer *out, enum jfr_type type, const struct jfr_value *values) {
    size_t start = jfr_begin_event(out, type);
    put_fields(out, type, values);
    jfr_end_event(out, start);
}
