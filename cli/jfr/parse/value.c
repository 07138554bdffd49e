#include "cli/jfr/parse/value.h"

#include "cli/base/utf8.h"
#include "cli/jfr/parse/varints.h"
#include "common/jfr/encode.h"
#include <string.h>

/* The encodings of a string that only other writers use. encode.h has the rest. */
enum { STRING_EMPTY = 1, STRING_POOLED = 2, STRING_LATIN1 = 5 };

static const char BAD_STRING[] = "a string has an unknown encoding";

/* Skips 16 bytes at a time where it can, because most of a recording is the varints of its
 * frames. */
static void skip_varints(struct input *in, uint64_t count) {
    while (count > 0 && !in->fault) {
        unsigned ends = count >= VARINT_WINDOW / 2 ? varint_ends(in->at, in->end) : 0;
        unsigned found = varint_count(ends);
        for (; found > count; found--)
            ends ^= 1U << (31 - __builtin_clz(ends));
        if (ends) {
            in->at += 32 - __builtin_clz(ends);
            count -= found;
        } else {
            input_varint(in);
            count--;
        }
    }
}

static void skip_string(struct input *in) {
    switch (input_byte(in)) {
    case STRING_NULL:
    case STRING_EMPTY:
        break;
    case STRING_POOLED:
        input_varint(in);
        break;
    case STRING_UTF8:
    case STRING_LATIN1:
        input_skip(in, input_count(in));
        break;
    case STRING_UTF16:
        skip_varints(in, input_count(in));
        break;
    default:
        input_fail(in, BAD_STRING);
    }
}

static void skip_field(struct input *in, const struct field *field, int depth);

/* Every value takes at least a byte or fails, so the work is bounded by the bytes. */
static void skip_one(struct input *in, enum encoding encoding, const struct type *type, int depth) {
    switch (encoding) {
    case ENCODING_VARINT:
        input_varint(in);
        break;
    case ENCODING_BYTE:
        input_byte(in);
        break;
    case ENCODING_FLOAT:
        input_skip(in, 4);
        break;
    case ENCODING_DOUBLE:
        input_skip(in, 8);
        break;
    case ENCODING_STRING:
        skip_string(in);
        break;
    case ENCODING_FIELDS:
        if (depth > LIMIT_NESTING)
            input_fail(in, "a value exceeds the limit of " LIMIT_TEXT(LIMIT_NESTING) " levels");
        else if (depth > 0 && type->field_count == 0)
            input_fail(in, "a value's type has no fields");
        for (size_t i = 0; i < type->field_count && !in->fault; i++)
            skip_field(in, &type->fields[i], depth + 1);
        break;
    case ENCODING_UNKNOWN:
        input_fail(in, "a field's type is not in the metadata");
    }
}

static void skip_field(struct input *in, const struct field *field, int depth) {
    uint64_t count = field->is_array ? input_count(in) : 1;
    if (field->encoding == ENCODING_VARINT && count == 1) {
        input_varint(in);
        return;
    }
    if (field->encoding == ENCODING_FIELDS && field->type->only_varints) {
        skip_varints(in, count * field->type->field_count);
        return;
    }
    for (; count > 0 && !in->fault; count--)
        skip_one(in, field->encoding, field->type, depth);
}

bool value_skip(struct input *in, const struct type *type) {
    if (type->only_varints)
        skip_varints(in, type->field_count);
    else
        skip_one(in, type->encoding, type, 0);
    return !in->fault;
}

/* Reads all fields. A string, array or inline record is skipped only if it is among the first
 * `skipped` fields, and otherwise the cursor stays at its start. */
static bool read_fields(struct input *in, const struct type *type, struct record *out,
                        size_t skipped) {
    out->type = type;
    for (size_t i = 0; i < type->field_count; i++) {
        const struct field *field = &type->fields[i];
        if (!field->is_array && field->encoding == ENCODING_VARINT) {
            out->values[i] = input_varint(in);
        } else if (!field->is_array && field->encoding == ENCODING_BYTE) {
            out->values[i] = input_byte(in);
        } else {
            out->values[i] = input_tell(in);
            if (i < skipped)
                skip_field(in, field, 1);
        }
    }
    return !in->fault;
}

bool value_read_record(struct input *in, const struct type *type, struct record *out) {
    return read_fields(in, type, out, type->field_count);
}

bool value_peek_record(struct input *in, const struct type *type, struct record *out) {
    return read_fields(in, type, out, type->field_count - 1);
}

/* Appends a UTF-16 unit as UTF-8. Surrogates are encoded one by one, as in the JVM's own symbols,
 * and name_clean joins them later. */
static void append_char(struct text *text, uint16_t code) {
    if (text->size + utf8_size(code) <= LIMIT_NAME_BYTES)
        text->size += utf8_put((uint8_t *)text->bytes + text->size, code);
}

bool value_read_string(struct input *in, struct text *out, uint64_t *pool_id) {
    uint8_t encoding = input_byte(in);
    out->size = 0;
    if (encoding == STRING_POOLED) {
        *pool_id = input_varint(in);
    } else if (encoding > STRING_LATIN1) {
        input_fail(in, BAD_STRING);
    } else if (encoding >= STRING_UTF8) {
        uint64_t count = input_count(in);
        size_t kept = count < LIMIT_NAME_BYTES ? count : LIMIT_NAME_BYTES;
        if (encoding == STRING_UTF8)
            out->size = input_copy(in, out->bytes, kept) ? kept : 0;
        else
            for (size_t i = 0; i < kept; i++)
                append_char(out, encoding == STRING_UTF16 ? input_varint(in) : input_byte(in));
        if (encoding == STRING_UTF16)
            skip_varints(in, count - kept);
        else
            input_skip(in, count - kept);
    }
    for (size_t i = 0; i < out->size; i++)
        if (!out->bytes[i])
            out->bytes[i] = '?';
    out->bytes[out->size] = '\0';
    return encoding == STRING_POOLED;
}
