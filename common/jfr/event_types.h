/* The event types of a recording, which docs/format.md explains. Each row yields the type's id, its
 * JFR metadata, and how the agent reads its own events back. A field is a struct field (types.h).
 */
#pragma once

/* clang-format off */
#define JFR_START_TIME {"startTime", JFR_LONG, TICKS, "Start Time"}
#define JFR_DURATION {"duration", JFR_LONG, NANOS, "Duration"}
#define JFR_EVENT_THREAD {"eventThread", JFR_THREAD, POOLED, "Event Thread"}
/* An event holds a struct of our own inline. If it is pooled, Mission Control takes the event's type
 * for a new one in each chunk, and its pages show only the first chunk. */
#define JFR_MOUNTED_AND_CONTEXT                                        \
    {"virtualThread", JFR_THREAD, POOLED, "Mounted Virtual Thread"},   \
    {"context", JFR_CONTEXT, INLINE, "Tag and Span"}
#define JFR_STACK {"stackTrace", JFR_STACK_TRACE, POOLED, "Stack Trace"}
/* These two let async-profiler's reader skip the fields that follow, which it does not know. */
#define JFR_EXTENSION                                                  \
    {"extensionSize", JFR_BYTE, PLAIN, "Extension Size"},              \
    {"extensionType", JFR_BYTE, PLAIN, "Extension Type"}
#define JFR_WEIGHT {"weight", JFR_LONG, NANOS, "Weight"}
#define JFR_WAITED_BEFORE {"waitedBefore", JFR_LONG, NANOS, "Waited Before"}
#define JFR_LOCK_USER_FIELDS                                           \
    JFR_START_TIME, JFR_EVENT_THREAD, JFR_STACK,                       \
    JFR_MOUNTED_AND_CONTEXT,                                           \
    {"lockClass", JFR_CLASS, POOLED, "Class of the Awaited Lock"},     \
    {"address", JFR_LONG, PLAIN, "Identifier of the Awaited Lock"}
#define JFR_METHOD_AND_COUNTS                                          \
    {"method", JFR_METHOD, POOLED, "Method"},                          \
    {"entries", JFR_LONG, PLAIN, "Entries"},                           \
    {"backedges", JFR_LONG, PLAIN, "Backward Branches"}
#define JFR_OBJECT_FIELDS                                              \
    JFR_START_TIME, JFR_EVENT_THREAD, JFR_STACK,                       \
    {"objectClass", JFR_CLASS, POOLED, "Object Class"},                \
    {"weight", JFR_LONG, BYTES, "Sample Weight"},                      \
    JFR_EXTENSION, JFR_MOUNTED_AND_CONTEXT
#define JFR_SAMPLE_FIELDS                                              \
    JFR_START_TIME,                                                    \
    {"sampledThread", JFR_THREAD, POOLED, "Thread"},                   \
    JFR_STACK,                                                         \
    {"state", JFR_THREAD_STATE, POOLED, "Thread State"},               \
    JFR_EXTENSION,                                                     \
    JFR_WEIGHT,                                                        \
    {"vmTag", JFR_VM_TAG, POOLED, "VM Tag"},                           \
    JFR_MOUNTED_AND_CONTEXT
/* It is not named "duration", since the JDK's reader expects a field of that name in second place. */
#define JFR_SAMPLE_SPAN {"span", JFR_LONG, NANOS, "Span"}, {"waits", JFR_LONG, PLAIN, "Waits That Began"}, \
    {"systemCall", JFR_SYMBOL, POOLED, "System Call"},                                             \
    {"descriptor", JFR_SYMBOL, POOLED, "Kind of Descriptor"},                                      \
    {"target", JFR_SYMBOL, POOLED, "Peer or Path"}
#define JFR_GC_ID {"gcId", JFR_INT, PLAIN, "GC Identifier"}
#define JFR_SAFEPOINT_ID {"safepointId", JFR_LONG, PLAIN, "Safepoint Identifier"}
#define JFR_STALL_START JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_STACK
#define JFR_STALL_END                                                  \
    JFR_MOUNTED_AND_CONTEXT, JFR_WEIGHT,                               \
    {"continued", JFR_BOOLEAN, PLAIN, "Continues an Earlier Event"}
#define JFR_HEALTH_AS_FIELD(name, unit, description) {#name, JFR_LONG, unit, description},
#define JFR_SETTING_AS_FIELD(option, ...) {__VA_ARGS__},

/* The options that sampler.Settings records beyond the intervals: the field of struct options, and
 * then the event's field. Add new ones at the end. */
#define JFR_SETTINGS_FIELDS(X)                                                                     \
    X(thread, "threadFilter", JFR_STRING, PLAIN, "Thread Filter")                                  \
    X(slow, "slowThreshold", JFR_LONG, NANOS, "Shortest Slow Scope")                               \
    X(counters, "countersPeriod", JFR_LONG, NANOS, "Period of Counters")                           \
    X(calls, "callsPattern", JFR_STRING, PLAIN, "Counted Methods")                                 \
    X(alloc, "allocInterval", JFR_LONG, BYTES, "Allocation Interval")                              \
    X(live, "live", JFR_BOOLEAN, PLAIN, "Live Objects")                                            \
    X(targets, "targets", JFR_BOOLEAN, PLAIN, "Peers and Paths")                                   \
    X(cpu_load, "cpuLoadPeriod", JFR_LONG, NANOS, "Period of CPU Load")                            \
    X(latency, "latencyPattern", JFR_STRING, PLAIN, "Timed Methods")                               \
    X(pauses, "pauses", JFR_BOOLEAN, PLAIN, "Safepoints and Stalls")                               \
    X(lock, "lockThreshold", JFR_LONG, NANOS, "Shortest Wait for a Lock")

/* The columns: the id, the name, the label, the category, the time that an event describes, and the
 * fields. That time decides whether a dump that starts after the event still needs it:
 * - MOMENT: its start time;
 * - DURATION: from its start time for its duration, which must be its first two fields;
 * - UNTIL_REPEATED: from its start time until the next event of its kind. */
#define JFR_EVENT_TYPES(X)                                                                         \
    X(JFR_EXECUTION_SAMPLE, "jdk.ExecutionSample", "Method Profiling Sample",                      \
      "Java Virtual Machine", MOMENT, JFR_SAMPLE_FIELDS,      \
        {"uneven", JFR_BOOLEAN, PLAIN, "Sampled Unevenly"},)                                          \
    X(JFR_NATIVE_METHOD_SAMPLE, "jdk.NativeMethodSample", "Method Profiling Sample Native",        \
      "Java Virtual Machine", MOMENT, JFR_SAMPLE_FIELDS, JFR_SAMPLE_SPAN,)                         \
    X(JFR_WAIT_SAMPLE, "sampler.WaitSample", "Wait Sample", "Sampler", MOMENT,                     \
        JFR_SAMPLE_FIELDS, JFR_SAMPLE_SPAN,)                                                       \
    X(JFR_SPAN, "sampler.Span", "Slow Scope", "Sampler", DURATION,                                 \
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_MOUNTED_AND_CONTEXT, JFR_WEIGHT,       \
        {"method", JFR_METHOD, POOLED, "Timed Method"},)                                           \
    X(JFR_PAUSE, "jdk.GCPhasePause", "GC Phase Pause", "Java Virtual Machine", DURATION,           \
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD,                                            \
        JFR_GC_ID,                                                                                 \
        {"name", JFR_STRING, PLAIN, "Name"},)                                                      \
    X(JFR_COLLECTION, "jdk.GarbageCollection", "Garbage Collection", "Java Virtual Machine",       \
      DURATION,                                                                                    \
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_GC_ID,                                 \
        {"name", JFR_STRING, PLAIN, "Name"},                                                       \
        {"cause", JFR_STRING, PLAIN, "Cause"},                                                     \
        {"sumOfPauses", JFR_LONG, NANOS, "Sum of Pauses"},                                         \
        {"longestPause", JFR_LONG, NANOS, "Longest Pause"},)                                       \
    X(JFR_HEAP_SUMMARY, "jdk.GCHeapSummary", "Heap Summary", "Java Virtual Machine", MOMENT,       \
        JFR_START_TIME, JFR_GC_ID,                                                                 \
        {"when", JFR_STRING, PLAIN, "When"},                                                       \
        {"heapUsed", JFR_LONG, BYTES, "Heap Used"},)                                               \
    X(JFR_SAFEPOINT_BEGIN, "jdk.SafepointBegin", "Safepoint Begin", "Java Virtual Machine",        \
      DURATION, JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_SAFEPOINT_ID,)                 \
    X(JFR_VM_OPERATION, "jdk.ExecuteVMOperation", "VM Operation", "Java Virtual Machine", DURATION,\
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD,                                            \
        {"operation", JFR_STRING, PLAIN, "Operation"},                                             \
        {"safepoint", JFR_BOOLEAN, PLAIN, "At Safepoint"},                                         \
        JFR_SAFEPOINT_ID,                                                                          \
        {"timeToSafepoint", JFR_LONG, NANOS, "Time to Safepoint"},                                 \
        {"safepoints", JFR_LONG, PLAIN, "Safepoints That Began"},                                  \
        {"longest", JFR_LONG, NANOS, "Longest Safepoint"},                                         \
        {"longestTimeToSafepoint", JFR_LONG, NANOS, "Longest Time to Safepoint"},                  \
        {"ongoing", JFR_BOOLEAN, PLAIN, "Has Not Ended"},)                                         \
    X(JFR_LATE_THREAD, "sampler.LateThread", "Thread Late for a Safepoint", "Sampler", MOMENT,     \
        JFR_START_TIME, JFR_EVENT_THREAD, JFR_STACK, JFR_SAFEPOINT_ID, JFR_MOUNTED_AND_CONTEXT,    \
        JFR_WEIGHT,)                                                                               \
    X(JFR_Z_STALL, "jdk.ZAllocationStall", "ZGC Allocation Stall", "Java Virtual Machine",         \
      DURATION, JFR_STALL_START, JFR_STALL_END,)                                                   \
    X(JFR_SHENANDOAH_STALL, "sampler.ShenandoahAllocationStall", "Shenandoah Allocation Stall",    \
      "Sampler", DURATION,                                                                         \
        JFR_STALL_START, {"pacing", JFR_BOOLEAN, PLAIN, "Pacing"}, JFR_STALL_END,)                 \
    X(JFR_CLASS_INIT_WAIT, "sampler.ClassInitializationWait", "Wait for Class Initialization",     \
      "Sampler", DURATION,                                                                         \
        JFR_STALL_START,                                                                           \
        {"awaitedClass", JFR_CLASS, POOLED, "Class"},                                              \
        {"initializingThread", JFR_STRING, PLAIN, "Initializing Thread"},                          \
        JFR_STALL_END,)                                                                            \
    X(JFR_DEOPTIMIZATION, "jdk.Deoptimization", "Deoptimization", "Java Virtual Machine", MOMENT,  \
        JFR_START_TIME, JFR_EVENT_THREAD, JFR_STACK,                                               \
        {"method", JFR_METHOD, POOLED, "Method"},                                                  \
        {"lineNumber", JFR_INT, PLAIN, "Line Number"},                                             \
        {"bci", JFR_INT, PLAIN, "Bytecode Index"},                                                 \
        {"reason", JFR_STRING, PLAIN, "Reason"},                                                   \
        {"action", JFR_STRING, PLAIN, "Action"},                                                   \
        JFR_MOUNTED_AND_CONTEXT,                                                                   \
        {"weight", JFR_LONG, PLAIN, "Deoptimizations"},)                                           \
    X(JFR_PAUSE_SUPPORT, "sampler.PauseSupport", "What the JVM Tells of Pauses", "Sampler",        \
      UNTIL_REPEATED,                                                                              \
        JFR_START_TIME,                                                                            \
        {"safepoints", JFR_BOOLEAN, PLAIN, "Safepoints"},                                          \
        {"eventLog", JFR_BOOLEAN, PLAIN, "Operations and Deoptimizations"},                        \
        {"allocationStalls", JFR_BOOLEAN, PLAIN, "Allocation Stalls"},                             \
        {"classInitialization", JFR_BOOLEAN, PLAIN, "Waits for Class Initialization"},)            \
    X(JFR_COUNTER, "sampler.Counter", "Counter", "Sampler", UNTIL_REPEATED,                        \
        JFR_START_TIME,                                                                            \
        {"counter", JFR_SERIES, INLINE, "Counter"},                                                \
        {"value", JFR_LONG, PLAIN, "Value"},                                                       \
        {"text", JFR_STRING, PLAIN, "Text"},)                                                      \
    X(JFR_METHOD_COUNT, "sampler.MethodCount", "Method Count", "Sampler", MOMENT,                  \
        JFR_START_TIME, JFR_METHOD_AND_COUNTS,                                                     \
        {"skipped", JFR_SYMBOL, POOLED, "Why It Is Not Counted"},)                                 \
    X(JFR_HOT_METHOD, "sampler.HotMethod", "Hot Method", "Sampler", MOMENT,                        \
        JFR_START_TIME, JFR_EVENT_THREAD, JFR_STACK, JFR_METHOD_AND_COUNTS,                        \
        JFR_MOUNTED_AND_CONTEXT,)                                                                  \
    X(JFR_METHOD_LATENCY, "sampler.MethodLatency", "Method Latency", "Sampler", MOMENT,            \
        JFR_START_TIME,                                                                            \
        {"method", JFR_METHOD, POOLED, "Method"},                                                  \
        {"calls", JFR_LONG, PLAIN, "Calls That Ended"},                                            \
        {"thrown", JFR_LONG, PLAIN, "Calls That Threw"},                                           \
        {"total", JFR_LONG, NANOS, "Total Time"},                                                  \
        {"longest", JFR_LONG, NANOS, "Longest Call"},                                              \
        {"unfinished", JFR_LONG, PLAIN, "Calls under Way"},                                        \
        {"skipped", JFR_SYMBOL, POOLED, "Why It Is Not Timed"},                                    \
        {"histogram", JFR_BUCKET, ARRAY, "Histogram"},)                                            \
    X(JFR_ALLOCATION, "jdk.ObjectAllocationSample", "Object Allocation Sample",                    \
      "Java Application", MOMENT, JFR_OBJECT_FIELDS,)                                              \
    X(JFR_LIVE_OBJECT, "sampler.LiveObject", "Live Object", "Sampler", MOMENT,                     \
        JFR_OBJECT_FIELDS,                                                                         \
        {"objectAge", JFR_LONG, NANOS, "Object Age"},)                                             \
    X(JFR_MONITOR_ENTER, "jdk.JavaMonitorEnter", "Java Monitor Blocked", "Java Application",       \
      DURATION,                                                                                    \
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_STACK,                                 \
        {"monitorClass", JFR_CLASS, POOLED, "Monitor Class"},                                      \
        {"previousOwner", JFR_THREAD, POOLED, "Previous Monitor Owner"},                           \
        {"address", JFR_LONG, PLAIN, "Monitor Address"},                                           \
        JFR_EXTENSION, JFR_MOUNTED_AND_CONTEXT, JFR_WEIGHT, JFR_WAITED_BEFORE,)                    \
    X(JFR_THREAD_PARK, "jdk.ThreadPark", "Java Thread Park", "Java Application", DURATION,         \
        JFR_START_TIME, JFR_DURATION, JFR_EVENT_THREAD, JFR_STACK,                                 \
        {"parkedClass", JFR_CLASS, POOLED, "Class Parked On"},                                     \
        {"timeout", JFR_LONG, NANOS, "Park Timeout"},                                              \
        {"until", JFR_LONG, EPOCH_MILLIS, "Park Until"},                                           \
        {"address", JFR_LONG, PLAIN, "Address of Object Parked"},                                  \
        JFR_EXTENSION, JFR_MOUNTED_AND_CONTEXT, JFR_WEIGHT, JFR_WAITED_BEFORE,                     \
        {"previousOwner", JFR_THREAD, POOLED, "Previous Lock Owner"},)                             \
    X(JFR_LOCK_BLAME, "sampler.LockBlame", "Owner of a Contended Lock", "Sampler", MOMENT,         \
        JFR_LOCK_USER_FIELDS,                                                                      \
        {"waiter", JFR_THREAD, POOLED, "One of the Waiting Threads"},                              \
        {"state", JFR_THREAD_STATE, POOLED, "Thread State"},                                       \
        JFR_WEIGHT,                                                                                \
        {"chainLength", JFR_INT, PLAIN, "Locks in the Chain"},)                                    \
    X(JFR_DEADLOCK, "sampler.Deadlock", "Deadlocked Thread", "Sampler", MOMENT,                    \
        JFR_LOCK_USER_FIELDS,                                                                      \
        {"owner", JFR_THREAD, POOLED, "Owner of the Lock"},                                        \
        {"cycle", JFR_LONG, PLAIN, "Cycle Identifier"},                                            \
        {"position", JFR_INT, PLAIN, "Position in the Cycle"},                                     \
        {"cycleLength", JFR_INT, PLAIN, "Threads in the Cycle"},)                                  \
    X(JFR_CPU_LOAD, "sampler.CpuLoad", "CPU Load and Quota", "Sampler", DURATION,                  \
        JFR_START_TIME, JFR_DURATION,                                                              \
        {"processTime", JFR_LONG, NANOS, "CPU Time of the JVM"},                                   \
        {"cpus", JFR_INT, PLAIN, "CPUs That It May Use"},                                          \
        {"idleTime", JFR_LONG, NANOS, "Their Idle Time"},                                          \
        {"stealTime", JFR_LONG, NANOS, "Their Steal Time"},                                        \
        {"quota", JFR_LONG, NANOS, "CPU Quota"},                                                   \
        {"period", JFR_LONG, NANOS, "Period of the Quota"},                                        \
        {"throttledPeriods", JFR_LONG, PLAIN, "Throttled Periods"},                                \
        {"throttledTime", JFR_LONG, NANOS, "Throttled Time of All CPUs"},)                         \
    X(JFR_CONTAINER_CONFIGURATION, "jdk.ContainerConfiguration", "Container Configuration",        \
      "Operating System", UNTIL_REPEATED,                                                          \
        JFR_START_TIME,                                                                            \
        {"containerType", JFR_STRING, PLAIN, "Container Type"},                                    \
        {"cpuSlicePeriod", JFR_LONG, MICROS, "CPU Slice Period"},                                  \
        {"cpuQuota", JFR_LONG, MICROS, "CPU Quota"},                                               \
        {"cpuShares", JFR_LONG, PLAIN, "CPU Shares"},                                              \
        {"effectiveCpuCount", JFR_LONG, PLAIN, "Effective CPU Count"},                             \
        {"memorySoftLimit", JFR_LONG, BYTES, "Memory Soft Limit"},                                 \
        {"memoryLimit", JFR_LONG, BYTES, "Memory Limit"},                                          \
        {"swapMemoryLimit", JFR_LONG, BYTES, "Memory and Swap Limit"},                             \
        {"hostTotalMemory", JFR_LONG, BYTES, "Host Memory"},                                       \
        {"hostTotalSwapMemory", JFR_LONG, BYTES, "Host Swap Memory"},)                             \
    X(JFR_CONTAINER_THROTTLING, "jdk.ContainerCPUThrottling", "CPU Throttling",                    \
      "Operating System", MOMENT,                                                                  \
        JFR_START_TIME,                                                                            \
        {"cpuElapsedSlices", JFR_LONG, PLAIN, "CPU Elapsed Slices"},                               \
        {"cpuThrottledSlices", JFR_LONG, PLAIN, "CPU Throttled Slices"},                           \
        {"cpuThrottledTime", JFR_LONG, NANOS, "CPU Throttled Time"},)                              \
    X(JFR_JVM_INFORMATION, "jdk.JVMInformation", "JVM Information", "Java Virtual Machine",        \
      UNTIL_REPEATED,                                                                              \
        JFR_START_TIME,                                                                            \
        {"jvmName", JFR_STRING, PLAIN, "JVM Name"},                                                \
        {"jvmVersion", JFR_STRING, PLAIN, "JVM Version"},                                          \
        {"jvmArguments", JFR_STRING, PLAIN, "JVM Command Line Arguments"},                         \
        {"jvmFlags", JFR_STRING, PLAIN, "JVM Settings File Arguments"},                            \
        {"javaArguments", JFR_STRING, PLAIN, "Java Application Arguments"},                        \
        {"jvmStartTime", JFR_LONG, EPOCH_MILLIS, "JVM Start Time"},                                \
        {"pid", JFR_LONG, PLAIN, "Process Identifier"},)                                           \
    X(JFR_SETTINGS, "sampler.Settings", "Sampler Settings", "Sampler", UNTIL_REPEATED,             \
        JFR_START_TIME,                                                                            \
        {"formatVersion", JFR_INT, PLAIN, "Format Version"},                                       \
        {"agentVersion", JFR_STRING, PLAIN, "Agent Version"},                                      \
        {"javaInterval", JFR_LONG, NANOS, "Java Interval"},                                        \
        {"nativeInterval", JFR_LONG, NANOS, "Native Interval"},                                    \
        {"waitInterval", JFR_LONG, NANOS, "Wait Interval"},                                        \
        {"depth", JFR_INT, PLAIN, "Deepest Stack"},                                                \
        {"timer", JFR_STRING, PLAIN, "Timer"},                                                     \
        JFR_SETTINGS_FIELDS(JFR_SETTING_AS_FIELD)                                                  \
        {"jvmId", JFR_LONG, PLAIN, "JVM Identifier"},)                                             \
    X(JFR_HEALTH, "sampler.Health", "Sampler Health", "Sampler", MOMENT,                           \
        JFR_START_TIME,                                                                            \
        HEALTH_FIELDS(JFR_HEALTH_AS_FIELD))
/* clang-format on */
