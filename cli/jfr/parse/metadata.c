#include "cli/jfr/parse/metadata.h"

#include "cli/jfr/parse/limits.h"
#include "cli/jfr/parse/value.h"
#include <stdlib.h>
#include <string.h>

/* The attributes that we use, of any element. Each is "" when absent. */
struct attributes {
    const char *name, *id, *class_id, *super_type, *constant_pool, *dimension, *value;
};

/* A field's annotation, kept until the annotation's own type has been declared. */
struct annotation {
    size_t field;
    uint64_t type_id;
    const char *value;
};

struct parser {
    struct input *in;
    struct buffer strings, string_starts, types, fields, annotations;
};

static bool equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

static bool out_of_memory(const struct parser *parser) {
    return parser->strings.failed || parser->string_starts.failed || parser->types.failed ||
           parser->fields.failed || parser->annotations.failed;
}

static void read_strings(struct parser *parser) {
    struct input *in = parser->in;
    for (uint64_t left = input_count(in); left > 0 && !in->fault; left--) {
        struct text text;
        uint64_t pool_id;
        uint32_t start = (uint32_t)parser->strings.size;
        value_read_string(in, &text, &pool_id);
        buffer_append(&parser->string_starts, &start, sizeof start);
        buffer_append(&parser->strings, text.bytes, text.size + 1);
    }
}

static const char *next_string(struct parser *parser) {
    const uint32_t *starts = (const uint32_t *)parser->string_starts.data;
    uint64_t index = input_varint(parser->in);
    if (index < parser->string_starts.size / sizeof *starts)
        return (const char *)parser->strings.data + starts[index];
    input_fail(parser->in, "the metadata names a string that it lacks");
    return "";
}

static struct attributes read_attributes(struct parser *parser) {
    struct attributes found = {"", "", "", "", "", "", ""};
    const struct {
        const char *key, **value;
    } wanted[] = {
        {"name", &found.name},
        {"id", &found.id},
        {"class", &found.class_id},
        {"superType", &found.super_type},
        {"constantPool", &found.constant_pool},
        {"dimension", &found.dimension},
        {"value", &found.value},
    };
    for (uint64_t left = input_count(parser->in); left > 0 && !parser->in->fault; left--) {
        const char *key = next_string(parser), *value = next_string(parser);
        for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++)
            if (equal(key, wanted[i].key))
                *wanted[i].value = value;
    }
    return found;
}

static enum encoding encoding_of(const char *type_name) {
    static const struct {
        const char *name;
        enum encoding encoding;
    } primitives[] = {
        {"boolean", ENCODING_BYTE},
        {"byte", ENCODING_BYTE},
        {"char", ENCODING_VARINT},
        {"short", ENCODING_VARINT},
        {"int", ENCODING_VARINT},
        {"long", ENCODING_VARINT},
        {"float", ENCODING_FLOAT},
        {"double", ENCODING_DOUBLE},
        {"java.lang.String", ENCODING_STRING},
    };
    for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
        if (equal(type_name, primitives[i].name))
            return primitives[i].encoding;
    return ENCODING_FIELDS;
}

/* JDK 9 and 10 have com.oracle.jdk.X for jdk.X, and com.oracle.jfr.types.X for jdk.types.X. The
 * name is in parser->strings. */
static const char *current_name(const char *name) {
    static const char vendor[] = "com.oracle.";
    if (strncmp(name, vendor, strlen(vendor)) != 0)
        return name;
    char *rest = (char *)name + strlen(vendor);
    if (strncmp(rest, "jfr.types.", strlen("jfr.types.")) == 0)
        memcpy(rest, "jdk.", sizeof "jdk." - 1);
    return strncmp(rest, "jdk.", strlen("jdk.")) == 0 ? rest : name;
}

static void add_type(struct parser *parser, const struct attributes *from) {
    struct type type = {.name = current_name(from->name),
                        .id = strtoull(from->id, NULL, 10),
                        .encoding = encoding_of(from->name),
                        .is_event = equal(from->super_type, "jdk.jfr.Event")};
    if (parser->types.size / sizeof type == LIMIT_TYPES)
        input_fail(parser->in,
                   "the metadata exceeds the limit of " LIMIT_TEXT(LIMIT_TYPES) " types");
    buffer_append(&parser->types, &type, sizeof type);
}

static void add_field(struct parser *parser, const struct attributes *from) {
    struct type *owner = (struct type *)(parser->types.data + parser->types.size) - 1;
    struct field field = {.name = from->name,
                          .description = "",
                          .type_id = strtoull(from->class_id, NULL, 10),
                          .is_array = equal(from->dimension, "1"),
                          .is_pooled = equal(from->constant_pool, "true")};
    if (++owner->field_count > LIMIT_FIELDS)
        input_fail(parser->in, "a type exceeds the limit of " LIMIT_TEXT(LIMIT_FIELDS) " fields");
    buffer_append(&parser->fields, &field, sizeof field);
}

static void add_annotation(struct parser *parser, const struct attributes *from) {
    struct annotation annotation = {parser->fields.size / sizeof(struct field) - 1,
                                    strtoull(from->class_id, NULL, 10), from->value};
    buffer_append(&parser->annotations, &annotation, sizeof annotation);
}

static void read_element(struct parser *parser, const char *parent, int depth) {
    struct input *in = parser->in;
    const char *name = next_string(parser);
    struct attributes attributes = read_attributes(parser);
    if (depth > LIMIT_NESTING)
        input_fail(in, "the metadata exceeds the limit of " LIMIT_TEXT(LIMIT_NESTING) " levels");
    else if (equal(name, "class") && equal(parent, "metadata"))
        add_type(parser, &attributes);
    else if (equal(name, "field") && equal(parent, "class"))
        add_field(parser, &attributes);
    else if (equal(name, "annotation") && equal(parent, "field"))
        add_annotation(parser, &attributes);
    else if (!equal(name, "metadata"))
        name = ""; /* An element that is out of place declares nothing, nor do its children. */
    for (uint64_t left = input_count(in); left > 0 && !in->fault && !out_of_memory(parser); left--)
        read_element(parser, name, depth + 1);
}

static bool link_types(struct metadata *metadata) {
    for (size_t i = 0; i < metadata->type_count; i++)
        if (!map_put(&metadata->by_id, metadata->types[i].id, i + 1))
            return false;
    struct field *field = metadata->fields;
    for (size_t i = 0; i < metadata->type_count; i++) {
        struct type *type = &metadata->types[i];
        type->fields = field;
        type->only_varints = type->encoding == ENCODING_FIELDS && type->field_count > 0;
        for (size_t left = type->field_count; left > 0; left--, field++) {
            field->type = metadata_type(metadata, field->type_id);
            field->encoding = field->type ? field->type->encoding : ENCODING_UNKNOWN;
            if (field->is_pooled)
                field->encoding = ENCODING_VARINT;
            type->only_varints &= field->encoding == ENCODING_VARINT && !field->is_array;
        }
    }
    return true;
}

static void apply_annotations(struct metadata *metadata, const struct buffer *annotations) {
    const struct annotation *all = (const struct annotation *)annotations->data;
    for (size_t i = 0; i < annotations->size / sizeof *all; i++) {
        const struct type *type = metadata_type(metadata, all[i].type_id);
        const char *name = type ? type->name : "";
        struct field *field = &metadata->fields[all[i].field];
        field->is_timespan |= equal(name, "jdk.jfr.Timespan");
        field->is_ticks |= equal(name, "jdk.jfr.Timespan") && equal(all[i].value, "TICKS");
        field->is_data_amount |= equal(name, "jdk.jfr.DataAmount");
        if (equal(name, "jdk.jfr.Description") ||
            (equal(name, "jdk.jfr.Label") && !*field->description))
            field->description = all[i].value;
    }
}

bool metadata_read(struct metadata *metadata, struct input *in) {
    if (in->limit - input_tell(in) > (uint64_t)LIMIT_METADATA_MB << 20)
        return input_fail(in,
                          "the metadata exceeds the limit of " LIMIT_TEXT(LIMIT_METADATA_MB) " MB");
    struct parser parser = {.in = in};
    input_varint(in); /* Start time, */
    input_varint(in); /* duration */
    input_varint(in); /* and version. */
    read_strings(&parser);
    if (!out_of_memory(&parser))
        read_element(&parser, "", 0);

    struct metadata fresh = {.types = (struct type *)parser.types.data,
                             .type_count = parser.types.size / sizeof(struct type),
                             .fields = (struct field *)parser.fields.data,
                             .strings = parser.strings};
    if (out_of_memory(&parser) || (!in->fault && !link_types(&fresh)))
        input_fail(in, "out of memory");
    if (in->fault) {
        metadata_free(&fresh);
    } else {
        apply_annotations(&fresh, &parser.annotations);
        metadata_free(metadata);
        *metadata = fresh;
    }
    buffer_free(&parser.string_starts);
    buffer_free(&parser.annotations);
    return !in->fault;
}

void metadata_free(struct metadata *metadata) {
    free(metadata->types);
    free(metadata->fields);
    buffer_free(&metadata->strings);
    map_free(&metadata->by_id);
    *metadata = (struct metadata){0};
}

const struct type *metadata_type(const struct metadata *metadata, uint64_t id) {
    uint64_t number = map_get(&metadata->by_id, id);
    return number ? &metadata->types[number - 1] : NULL;
}

const struct type *metadata_find(const struct metadata *metadata, const char *name) {
    for (size_t i = 0; i < metadata->type_count; i++)
        if (equal(metadata->types[i].name, name))
            return &metadata->types[i];
    return NULL;
}

int metadata_field(const struct type *type, const char *name) {
    for (size_t i = 0; type && i < type->field_count; i++)
        if (equal(type->fields[i].name, name))
            return (int)i;
    return -1;
}
