/* Encodes the types as JFR's tree of elements. */
#include "common/hash.h"
#include "common/jfr/encode.h"
#include "common/jfr/types.h"
#include "common/map.h"
#include <stdio.h>
#include <time.h>

static const struct {
    enum jfr_type annotation;
    const char *value;
} units[FORM_COUNT] = {
    [TICKS] = {JFR_TIMESTAMP, "TICKS"},
    [EPOCH_MILLIS] = {JFR_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"},
    [NANOS] = {JFR_TIMESPAN, "NANOSECONDS"},
    [MICROS] = {JFR_TIMESPAN, "MICROSECONDS"},
    [BYTES] = {JFR_DATA_AMOUNT, "BYTES"},
};

/* Elements refer to a table of strings that precedes them, so both grow side by side. */
struct tree {
    struct buffer strings, elements;
    struct map places; /* From a string's hash to its index in the table, plus one. */
};

static void put_text(struct tree *tree, const char *text) {
    uint64_t hash = hash_bytes(0, text, strlen(text)), place = map_get(&tree->places, hash);
    if (!place) {
        place = tree->places.count + 1;
        jfr_put_string(&tree->strings, text);
        tree->strings.failed |= !map_put(&tree->places, hash, place);
    }
    jfr_put(&tree->elements, place - 1);
}

struct attribute {
    const char *name, *value; /* An attribute whose value is NULL is left out. */
};
#define ATTRIBUTES(...) ((const struct attribute[]){__VA_ARGS__, {0}})
#define NO_ATTRIBUTES ((const struct attribute[]){{0}})

/* The caller appends the `children` next. */
static void put_element(struct tree *tree, const char *name, const struct attribute *attributes,
                        unsigned children) {
    unsigned count = 0;
    for (const struct attribute *at = attributes; at->name; at++)
        count += at->value != NULL;
    put_text(tree, name);
    jfr_put(&tree->elements, count);
    for (const struct attribute *at = attributes; at->name; at++) {
        if (at->value) {
            put_text(tree, at->name);
            put_text(tree, at->value);
        }
    }
    jfr_put(&tree->elements, children);
}

struct digits {
    char text[24];
};

static struct digits digits_of(long number) {
    struct digits digits;
    snprintf(digits.text, sizeof digits.text, "%ld", number);
    return digits;
}

static void put_annotation(struct tree *tree, enum jfr_type type, const char *value) {
    struct digits id = digits_of(type);
    const char *key = type == JFR_CATEGORY ? "value-0" : "value";
    put_element(tree, "annotation", ATTRIBUTES({"class", id.text}, {key, value}), 0);
}

static void put_field(struct tree *tree, const struct field *field) {
    struct digits type = digits_of(field->type);
    const char *unit = units[field->form].value;
    put_element(tree, "field",
                ATTRIBUTES({"name", field->name}, {"class", type.text},
                           {"constantPool", field->form == POOLED ? "true" : NULL},
                           {"dimension", field->form == ARRAY ? "1" : NULL}),
                (field->label != NULL) + (unit != NULL));
    if (field->label)
        put_annotation(tree, JFR_LABEL, field->label);
    if (unit)
        put_annotation(tree, units[field->form].annotation, unit);
}

static void put_type(struct tree *tree, const struct type *type) {
    static const char *const parents[] = {[ANNOTATION] = "java.lang.annotation.Annotation",
                                          [UNIT] = "java.lang.annotation.Annotation",
                                          [EVENT] = "jdk.jfr.Event"};
    struct digits id = digits_of(type->id);
    unsigned fields = 0;
    while (type->fields[fields].name)
        fields++;
    put_element(tree, "class",
                ATTRIBUTES({"name", type->name}, {"id", id.text},
                           {"superType", parents[type->kind]},
                           {"simpleType", type->kind == WRAPPER ? "true" : NULL}),
                fields + (type->label != NULL) + (type->category != NULL) + (type->kind == UNIT));
    for (unsigned i = 0; i < fields; i++)
        put_field(tree, &type->fields[i]);
    if (type->label)
        put_annotation(tree, JFR_LABEL, type->label);
    if (type->category)
        put_annotation(tree, JFR_CATEGORY, type->category);
    if (type->kind == UNIT)
        put_annotation(tree, JFR_CONTENT_TYPE, NULL);
}

static void put_metadata(struct buffer *out, unsigned type_count, uint64_t recording_id) {
    time_t now = time(NULL);
    struct tm local;
    struct digits offset = digits_of(localtime_r(&now, &local) ? local.tm_gmtoff * 1000 : 0);
    struct tree tree = {0};
    put_element(&tree, "root", NO_ATTRIBUTES, 2);
    put_element(&tree, "metadata", NO_ATTRIBUTES, type_count);
    for (unsigned i = 0; i < type_count; i++)
        put_type(&tree, &jfr_types[i]);
    put_element(&tree, "region", ATTRIBUTES({"locale", "en"}, {"gmtOffset", offset.text}), 0);

    /* The JDK's reader keeps the previous chunk's types while the id stays the same, and the tool
     * takes a new id for a new recording. */
    uint64_t id = hash_bytes(hash_bytes(recording_id, tree.strings.data, tree.strings.size),
                             tree.elements.data, tree.elements.size);
    size_t start = jfr_begin_event(out, JFR_METADATA);
    jfr_put(out, 0); /* Start time */
    jfr_put(out, 0); /* Duration */
    jfr_put(out, id >> 1);
    jfr_put(out, tree.places.count);
    buffer_append(out, tree.strings.data, tree.strings.size);
    buffer_append(out, tree.elements.data, tree.elements.size);
    out->failed |= tree.strings.failed || tree.elements.failed;
    jfr_end_event(out, start);
    buffer_free(&tree.strings);
    buffer_free(&tree.elements);
    map_free(&tree.places);
}

void jfr_put_metadata(struct buffer *out, uint64_t recording_id) {
    put_metadata(out, jfr_type_count, recording_id);
}

/* Mission Control fails on metadata without any type, so this has the first, which is boolean. */
void jfr_put_blank_metadata(struct buffer *out) { put_metadata(out, 1, 0); }
