#include "agent/jfr/scan.h"

#include "common/jfr/encode.h"
#include "common/jfr/types.h"

uint64_t scan_number(const uint8_t **at) {
    uint64_t value = 0;
    for (int i = 0;; i++) {
        uint64_t byte = *(*at)++;
        if (byte < 0x80 || i == VARINT_MAX - 1)
            return value | byte << 7 * i;
        value |= (byte & 0x7f) << 7 * i;
    }
}

struct scanned_event scan_event(const uint8_t *at) {
    struct scanned_event event = {.fields = at};
    event.end = at + scan_number(&event.fields);
    event.type = (enum jfr_type)scan_number(&event.fields);
    return event;
}

static const uint8_t *scan_string(const uint8_t *at) {
    uint64_t encoding = scan_number(&at), length = encoding == STRING_NULL ? 0 : scan_number(&at);
    for (; encoding == STRING_UTF16 && length > 0; length--)
        scan_number(&at);
    return at + length;
}

static const struct field *fields_of(enum jfr_type id) {
    const struct type *type = jfr_types;
    while (type->id != id)
        type++;
    return type->fields;
}

static const uint8_t *scan_fields(const struct field *field, const uint8_t *at, scan_visitor *visit,
                                  void *context) {
    for (; field->name; field++) {
        if (field->type == JFR_STRING) {
            at = scan_string(at);
            continue;
        }
        uint64_t number = field->form == INLINE ? 1 : scan_number(&at);
        if (field->form == POOLED && visit && number)
            visit(context, field->type, number);
        if (field->form == ARRAY || field->form == INLINE)
            for (const struct field *element = fields_of(field->type); number > 0; number--)
                at = scan_fields(element, at, visit, context);
    }
    return at;
}

const uint8_t *scan_value(enum jfr_type type, const uint8_t *at, scan_visitor *visit,
                          void *context) {
    return scan_fields(fields_of(type), at, visit, context);
}
