#include "common/jfr/types.h"

/* clang-format off */
#define FIELDS(...) (const struct field[]){__VA_ARGS__ {0}}
#define NO_FIELDS (const struct field[]){{0}}
#define TEXT_VALUE FIELDS({"value", JFR_STRING, PLAIN, NULL},)
#define AS_TYPE(id, name, label, category, validity, ...) \
    {id, EVENT, name, label, category, FIELDS(__VA_ARGS__)},

const struct type jfr_types[] = {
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
    {JFR_CONTEXT, VALUE, "sampler.types.Context", "Tag and Span", NULL, FIELDS(
        {"tag", JFR_SYMBOL, POOLED, "Tag"},
        {"traceId", JFR_SYMBOL, POOLED, "Trace Id"},
        {"spanId", JFR_SYMBOL, POOLED, "Span Id"},)},
    {JFR_SERIES, VALUE, "sampler.types.Series", "Counter", NULL, FIELDS(
        {"name", JFR_SYMBOL, POOLED, "Name"},
        {"unit", JFR_SYMBOL, POOLED, "Unit"},
        {"kind", JFR_SYMBOL, POOLED, "Kind"},)},
    {JFR_BUCKET, VALUE, "sampler.types.Bucket", "Bucket of a Histogram", NULL, FIELDS(
        {"middle", JFR_LONG, NANOS, "Middle"},
        {"calls", JFR_LONG, PLAIN, "Calls"},)},

    {JFR_LABEL, ANNOTATION, "jdk.jfr.Label", NULL, NULL, TEXT_VALUE},
    {JFR_DESCRIPTION, ANNOTATION, "jdk.jfr.Description", NULL, NULL, TEXT_VALUE},
    {JFR_CATEGORY, ANNOTATION, "jdk.jfr.Category", NULL, NULL, FIELDS(
        {"value", JFR_STRING, ARRAY, NULL},)},
    {JFR_CONTENT_TYPE, ANNOTATION, "jdk.jfr.ContentType", NULL, NULL, NO_FIELDS},
    {JFR_TIMESTAMP, UNIT, "jdk.jfr.Timestamp", "Timestamp", NULL, TEXT_VALUE},
    {JFR_TIMESPAN, UNIT, "jdk.jfr.Timespan", "Timespan", NULL, TEXT_VALUE},
    {JFR_DATA_AMOUNT, UNIT, "jdk.jfr.DataAmount", "Data Amount", NULL, TEXT_VALUE},

    JFR_EVENT_TYPES(AS_TYPE)
};
/* clang-format on */

const unsigned jfr_type_count = sizeof jfr_types / sizeof *jfr_types;
