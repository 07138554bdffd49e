#include "agent/hotspot/safepoints.h"

#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"

enum { MAX_THREADS = 1000 };

/* Without UseCountedLoopSafepoints, which is off on JDK 8 and with the serial and parallel
 * collectors, C2 leaves the polls out of loops over an int. One such loop can run for seconds while
 * all other threads wait, however quick the JVM's own safepoints have been. */
bool safepoints_are_quick(void) {
    return layout_has(vm.thread_count) && *(const int *)vm.thread_count <= MAX_THREADS &&
           flags_is_on("UseCountedLoopSafepoints");
}
