#include "common/jfr/types.h"

/* clang-format off */
#define FIELDS(...) (const struct field[]){__VA_ARGS__ {0}}
#define NO_FIELDS (const struct field[]){{0}}
#define TEXT_VALUE FIELDS({"value", JFR_STRING, PLAIN, NULL},)
#define START_TIME {"startTime", JFR_LONG, TICKS, "Start Time"}
#define DURATION {"duration", JFR_LONG, NANOS, "Duration"}
#define EVENT_THREAD {"eventThread", JFR_THREAD, POOLED, "Event Thread"}
#define MOUNTED_AND_CONTEXT                                          \
    {"virtualThread", JFR_THREAD, POOLED, "Mounted Virtual Thread"}, \
    {"context", JFR_CONTEXT, POOLED, "Tag and Span"}
#define STACK {"stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace"}
#define EXTENSION                                                    \
    {"extensionSize", JFR_BYTE, PLAIN, "Extension Size"},            \
    {"extensionType", JFR_BYTE, PLAIN, "Extension Type"}
#define WEIGHT {"weight", JFR_LONG, NANOS, "Weight"}
#define METHOD_AND_COUNTS                                            \
    {"method", JFR_METHOD, POOLED, "Method"},                        \
    {"entries", JFR_LONG, PLAIN, "Entries"},                         \
    {"backedges", JFR_LONG, PLAIN, "Backward Branches"}
#define OBJECT_FIELDS                                                \
    START_TIME, EVENT_THREAD, STACK,                                 \
    {"objectClass", JFR_CLASS, POOLED, "Object Class"},              \
    {"weight", JFR_LONG, BYTES, "Sample Weight"},                    \
    EXTENSION, MOUNTED_AND_CONTEXT
#define SAMPLE_FIELDS                                                \
    START_TIME,                                                      \
    {"sampledThread", JFR_THREAD, POOLED, "Thread"},                 \
    STACK,                                                           \
    {"state", JFR_THREAD_STATE, POOLED, "Thread State"},             \
    EXTENSION,                                                       \
    WEIGHT,                                                          \
    {"vmTag", JFR_VM_TAG, POOLED, "VM Tag"},                         \
    MOUNTED_AND_CONTEXT
/* The JDK's reader would look for a field named "duration" in second place. */
#define SPAN {"span", JFR_LONG, NANOS, "Span"}
#define AS_FIELD(name, unit, description) {#name, JFR_LONG, unit, description},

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
        {"traceId", JFR_STRING, PLAIN, "Trace Id"},
        {"spanId", JFR_STRING, PLAIN, "Span Id"},)},
    {JFR_SERIES, VALUE, "sampler.types.Series", "Counter", NULL, FIELDS(
        {"name", JFR_STRING, PLAIN, "Name"},
        {"unit", JFR_SYMBOL, POOLED, "Unit"},
        {"kind", JFR_SYMBOL, POOLED, "Kind"},)},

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
    {JFR_SPAN, EVENT, "sampler.Span", "Slow Scope", "Sampler",
     FIELDS(START_TIME, DURATION, EVENT_THREAD, MOUNTED_AND_CONTEXT, WEIGHT,)},
    {JFR_PAUSE, EVENT, "jdk.GCPhasePause", "GC Phase Pause", "Java Virtual Machine", FIELDS(
        START_TIME, DURATION, EVENT_THREAD,
        {"gcId", JFR_INT, PLAIN, "GC Identifier"},
        {"name", JFR_STRING, PLAIN, "Name"},)},
    {JFR_COUNTER, EVENT, "sampler.Counter", "Counter", "Sampler", FIELDS(
        START_TIME,
        {"counter", JFR_SERIES, POOLED, "Counter"},
        {"value", JFR_LONG, PLAIN, "Value"},
        {"text", JFR_STRING, PLAIN, "Text"},)},
    {JFR_METHOD_COUNT, EVENT, "sampler.MethodCount", "Method Count", "Sampler", FIELDS(
        START_TIME, METHOD_AND_COUNTS,
        {"skipped", JFR_SYMBOL, POOLED, "Why It Is Not Counted"},)},
    {JFR_HOT_METHOD, EVENT, "sampler.HotMethod", "Hot Method", "Sampler", FIELDS(
        START_TIME, EVENT_THREAD, STACK, METHOD_AND_COUNTS, MOUNTED_AND_CONTEXT,)},
    {JFR_ALLOCATION, EVENT, "jdk.ObjectAllocationSample", "Object Allocation Sample",
     "Java Application", FIELDS(OBJECT_FIELDS,)},
    {JFR_LIVE_OBJECT, EVENT, "sampler.LiveObject", "Live Object", "Sampler", FIELDS(
        OBJECT_FIELDS,
        {"objectAge", JFR_LONG, NANOS, "Object Age"},)},
    {JFR_MONITOR_ENTER, EVENT, "jdk.JavaMonitorEnter", "Java Monitor Blocked",
     "Java Application", FIELDS(
        START_TIME, DURATION, EVENT_THREAD, STACK,
        {"monitorClass", JFR_CLASS, POOLED, "Monitor Class"},
        {"previousOwner", JFR_THREAD, POOLED, "Previous Monitor Owner"},
        {"address", JFR_LONG, PLAIN, "Monitor Address"},
        EXTENSION, MOUNTED_AND_CONTEXT, WEIGHT,)},
    {JFR_THREAD_PARK, EVENT, "jdk.ThreadPark", "Java Thread Park", "Java Application", FIELDS(
        START_TIME, DURATION, EVENT_THREAD, STACK,
        {"parkedClass", JFR_CLASS, POOLED, "Class Parked On"},
        {"timeout", JFR_LONG, NANOS, "Park Timeout"},
        {"until", JFR_LONG, EPOCH_MILLIS, "Park Until"},
        {"address", JFR_LONG, PLAIN, "Address of Object Parked"},
        EXTENSION, MOUNTED_AND_CONTEXT, WEIGHT,)},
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
        {"threadFilter", JFR_STRING, PLAIN, "Thread Filter"},
        {"slowThreshold", JFR_LONG, NANOS, "Shortest Slow Scope"},
        {"countersPeriod", JFR_LONG, NANOS, "Period of Counters"},
        {"callsPattern", JFR_STRING, PLAIN, "Counted Methods"},
        {"allocInterval", JFR_LONG, BYTES, "Allocation Interval"},
        {"live", JFR_BOOLEAN, PLAIN, "Live Objects"},
        {"lockThreshold", JFR_LONG, NANOS, "Shortest Wait for a Lock"},)},
    {JFR_HEALTH, EVENT, "sampler.Health", "Sampler Health", "Sampler", FIELDS(
        START_TIME,
        HEALTH_FIELDS(AS_FIELD))},
};
/* clang-format on */

const unsigned jfr_type_count = sizeof jfr_types / sizeof *jfr_types;
