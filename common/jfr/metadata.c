/* The types of docs/format.md, and their encoding as JFR's tree of elements. */
#include "common/hash.h"
#include "common/jfr/encode.h"
#include "common/map.h"
#include <stdio.h>
#include <time.h>

/* How a field is stored, or what its number means. */
enum form { PLAIN, POOLED, ARRAY, TICKS, EPOCH_MILLIS, NANOS, BYTES, FORM_COUNT, COUNT = PLAIN };

static const struct {
    enum jfr_type annotation;
    const char *value;
} units[FORM_COUNT] = {
    [TICKS] = {JFR_TIMESTAMP, "TICKS"},
    [EPOCH_MILLIS] = {JFR_TIMESTAMP, "MILLISECONDS_SINCE_EPOCH"},
    [NANOS] = {JFR_TIMESPAN, "NANOSECONDS"},
    [BYTES] = {JFR_DATA_AMOUNT, "BYTES"},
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

/* clang-format off */
#define FIELDS(...) (const struct field[]){__VA_ARGS__ {0}}
#define NO_FIELDS (const struct field[]){{0}}
#define TEXT_VALUE FIELDS({"value", JFR_STRING, PLAIN, NULL},)
#define START_TIME {"startTime", JFR_LONG, TICKS, "Start Time"}
#define SAMPLE_FIELDS                                                \
    START_TIME,                                                      \
    {"sampledThread", JFR_THREAD, POOLED, "Thread"},                 \
    {"stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace"},          \
    {"state", JFR_THREAD_STATE, POOLED, "Thread State"},             \
    {"extensionSize", JFR_BYTE, PLAIN, "Extension Size"},            \
    {"extensionType", JFR_BYTE, PLAIN, "Extension Type"},            \
    {"weight", JFR_LONG, NANOS, "Weight"},                           \
    {"vmTag", JFR_VM_TAG, POOLED, "VM Tag"},                         \
    {"virtualThread", JFR_THREAD, POOLED, "Mounted Virtual Thread"}
/* The JDK's reader would look for a field named "duration" in second place. */
#define SPAN {"span", JFR_LONG, NANOS, "Span"}
#define AS_FIELD(name, unit, description) {#name, JFR_LONG, unit, description},

static const struct type types[] = {
    {JFR_BOOLEAN, VALUE, "boolean", NULL, NULL, NO_FIELDS},
    {JFR_BYTE, VALUE, "byte", NULL, NULL, NO_FIELDS},
    {JFR_INT, VALUE, "int", NULL, NULL, NO_FIELDS},
    {JFR_LONG, VALUE, "long", NULL, NULL, NO_FIELDS},
    {JFR_STRING, VALUE, "java.lang.String", NULL, NULL, NO_FIELDS},

    {JFR_CLASS, VALUE, "java.lang.Class", "Java Class", NULL, FIELDS(
        {"classLoader", JFR_CLASS_LOADER, POOLED, "Class Loader"},
        {"name", JFR_SYMBOL, POOLED, "Name"},
        {"package", JFR_PACKAGE, POOLED, "Package"},
        {"modifiers", JFR_INT, PLAIN, "Access Modifiers"},
        {"libraryPath", JFR_SYMBOL, POOLED, "Library Path"},
        {"buildId", JFR_SYMBOL, POOLED, "Build Id"},)},
    {JFR_THREAD, VALUE, "java.lang.Thread", "Thread", NULL, FIELDS(
        {"osName", JFR_STRING, PLAIN, "OS Thread Name"},
        {"osThreadId", JFR_LONG, PLAIN, "OS Thread Id"},
        {"javaName", JFR_STRING, PLAIN, "Java Thread Name"},
        {"javaThreadId", JFR_LONG, PLAIN, "Java Thread Id"},
        {"group", JFR_THREAD_GROUP, POOLED, "Java Thread Group"},
        {"virtual", JFR_BOOLEAN, PLAIN, "Virtual Thread"},)},
    {JFR_THREAD_GROUP, VALUE, "jdk.types.ThreadGroup", "Thread Group", NULL, FIELDS(
        {"parent", JFR_THREAD_GROUP, POOLED, "Parent"},
        {"name", JFR_STRING, PLAIN, "Name"},)},
    {JFR_CLASS_LOADER, VALUE, "jdk.types.ClassLoader", "Java Class Loader", NULL, FIELDS(
        {"type", JFR_CLASS, POOLED, "Type"},
        {"name", JFR_SYMBOL, POOLED, "Name"},)},
    {JFR_PACKAGE, VALUE, "jdk.types.Package", "Package", NULL, FIELDS(
        {"name", JFR_SYMBOL, POOLED, "Name"},)},
    {JFR_SYMBOL, WRAPPER, "jdk.types.Symbol", "Symbol", NULL, FIELDS(
        {"string", JFR_STRING, PLAIN, "String"},)},
    {JFR_METHOD, VALUE, "jdk.types.Method", "Method", NULL, FIELDS(
        {"type", JFR_CLASS, POOLED, "Type"},
        {"name", JFR_SYMBOL, POOLED, "Name"},
        {"descriptor", JFR_SYMBOL, POOLED, "Descriptor"},
        {"modifiers", JFR_INT, PLAIN, "Access Modifiers"},
        {"hidden", JFR_BOOLEAN, PLAIN, "Hidden"},)},
    {JFR_FRAME_TYPE, WRAPPER, "jdk.types.FrameType", "Frame Type", NULL, FIELDS(
        {"description", JFR_STRING, PLAIN, "Description"},)},
    {JFR_STACK_FRAME, VALUE, "jdk.types.StackFrame", "Stack Frame", NULL, FIELDS(
        {"method", JFR_METHOD, POOLED, "Method"},
        {"lineNumber", JFR_INT, PLAIN, "Line Number"},
        {"bytecodeIndex", JFR_INT, PLAIN, "Bytecode Index"},
        {"type", JFR_FRAME_TYPE, POOLED, "Frame Type"},)},
    {JFR_STACK_TRACE, VALUE, "jdk.types.StackTrace", "Stack Trace", NULL, FIELDS(
        {"truncated", JFR_BOOLEAN, PLAIN, "Truncated"},
        {"frames", JFR_STACK_FRAME, ARRAY, "Stack Frames"},)},
    {JFR_THREAD_STATE, WRAPPER, "jdk.types.ThreadState", "Thread State", NULL, FIELDS(
        {"name", JFR_STRING, PLAIN, "Name"},)},
    {JFR_VM_TAG, WRAPPER, "sampler.types.VmTag", "VM Tag", NULL, FIELDS(
        {"name", JFR_STRING, PLAIN, "Name"},)},

    {JFR_LABEL, ANNOTATION, "jdk.jfr.Label", NULL, NULL, TEXT_VALUE},
    {JFR_DESCRIPTION, ANNOTATION, "jdk.jfr.Description", NULL, NULL, TEXT_VALUE},
    {JFR_CATEGORY, ANNOTATION, "jdk.jfr.Category", NULL, NULL, FIELDS(
        {"value", JFR_STRING, ARRAY, NULL},)},
    {JFR_CONTENT_TYPE, ANNOTATION, "jdk.jfr.ContentType", NULL, NULL, NO_FIELDS},
    {JFR_TIMESTAMP, UNIT, "jdk.jfr.Timestamp", "Timestamp", NULL, TEXT_VALUE},
    {JFR_TIMESPAN, UNIT, "jdk.jfr.Timespan", "Timespan", NULL, TEXT_VALUE},
    {JFR_DATA_AMOUNT, UNIT, "jdk.jfr.DataAmount", "Data Amount", NULL, TEXT_VALUE},

    {JFR_EXECUTION_SAMPLE, EVENT, "jdk.ExecutionSample", "Method Profiling Sample",
     "Java Virtual Machine", FIELDS(
        SAMPLE_FIELDS,)},
    {JFR_NATIVE_METHOD_SAMPLE, EVENT, "jdk.NativeMethodSample", "Method Profiling Sample Native",
     "Java Virtual Machine", FIELDS(SAMPLE_FIELDS, SPAN,)},
    {JFR_WAIT_SAMPLE, EVENT, "sampler.WaitSample", "Wait Sample", "Sampler",
     FIELDS(SAMPLE_FIELDS, SPAN,)},
    {JFR_JVM_INFORMATION, EVENT, "jdk.JVMInformation", "JVM Information",
     "Java Virtual Machine", FIELDS(
        START_TIME,
        {"jvmName", JFR_STRING, PLAIN, "JVM Name"},
        {"jvmVersion", JFR_STRING, PLAIN, "JVM Version"},
        {"jvmArguments", JFR_STRING, PLAIN, "JVM Command Line Arguments"},
        {"jvmFlags", JFR_STRING, PLAIN, "JVM Settings File Arguments"},
        {"javaArguments", JFR_STRING, PLAIN, "Java Application Arguments"},
        {"jvmStartTime", JFR_LONG, EPOCH_MILLIS, "JVM Start Time"},
        {"pid", JFR_LONG, PLAIN, "Process Identifier"},)},
    {JFR_SETTINGS, EVENT, "sampler.Settings", "Sampler Settings", "Sampler", FIELDS(
        START_TIME,
        {"formatVersion", JFR_INT, PLAIN, "Format Version"},
        {"agentVersion", JFR_STRING, PLAIN, "Agent Version"},
        {"javaInterval", JFR_LONG, NANOS, "Java Interval"},
        {"nativeInterval", JFR_LONG, NANOS, "Native Interval"},
        {"waitInterval", JFR_LONG, NANOS, "Wait Interval"},
        {"depth", JFR_INT, PLAIN, "Deepest Stack"},
        {"timer", JFR_STRING, PLAIN, "Timer"},
        {"threadFilter", JFR_STRING, PLAIN, "Thread Filter"},)},
    {JFR_HEALTH, EVENT, "sampler.Health", "Sampler Health", "Sampler", FIELDS(
        START_TIME,
        HEALTH_FIELDS(AS_FIELD))},
};
/* clang-format on */

/* Elements refer to a table of strings that precedes them, so both grow side by side. */
struct tree {
    struct buffer strings, elements;
    struct map places; /* A string's hash -> its place in the table, from 1. */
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
    const char *name, *value; /* One without a value is left out. */
};
#define ATTRIBUTES(...) ((const struct attribute[]){__VA_ARGS__, {0}})
#define NO_ATTRIBUTES ((const struct attribute[]){{0}})

/* The caller puts the children next. */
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

static void put_metadata(struct buffer *out, unsigned type_count) {
    time_t now = time(NULL);
    struct tm local;
    struct digits offset = digits_of(localtime_r(&now, &local) ? local.tm_gmtoff * 1000 : 0);
    struct tree tree = {0};
    put_element(&tree, "root", NO_ATTRIBUTES, 2);
    put_element(&tree, "metadata", NO_ATTRIBUTES, type_count);
    for (unsigned i = 0; i < type_count; i++)
        put_type(&tree, &types[i]);
    put_element(&tree, "region", ATTRIBUTES({"locale", "en"}, {"gmtOffset", offset.text}), 0);

    /* The JDK's reader keeps the previous chunk's types while the id stays the same, so the id must
     * differ wherever the types do: chunks of two versions can be joined. */
    uint64_t id = hash_bytes(hash_bytes(0, tree.strings.data, tree.strings.size),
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

void jfr_put_metadata(struct buffer *out) { put_metadata(out, sizeof types / sizeof *types); }
void jfr_put_blank_metadata(struct buffer *out) { put_metadata(out, 0); }
