#include "cli/profile/view.h"

#define WITH(activity) (1U << ACTIVITY_##activity)

const struct view views[] = {
    {"cpu", "Running threads, in Java and native code (default)", "CPU time", "interval=10ms",
     WITH(JAVA) | WITH(NATIVE) | WITH(RUNNING)},
    {"java", "Java code and its stubs", "Java time", "java=10ms", WITH(JAVA)},
    {"native", "JNI code, the runtime, and GC and JIT threads", "Native time", "native=10ms",
     WITH(NATIVE)},
    {0},
};
