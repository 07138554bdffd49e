#include "agent/hotspot/safepoints.h"

#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "common/perfdata.h"
#include "common/units.h"
#include <string.h>

#define QUICK_SYNC (5 * MILLISECOND)

enum { MAX_THREADS = 1000 };

/* On Linux, a tick of these counters is a nanosecond. */
struct safepoints safepoints_read(void) {
    struct safepoints totals = {0};
    if (!LAYOUT_HAS_ALL(vm.perf_start, vm.perf_end) || !flags_is_on("UsePerfData"))
        return totals;
    uint8_t *start = *(uint8_t **)vm.perf_start, *end = *(uint8_t **)vm.perf_end;
    struct perf_entry entry;
    for (struct perfdata data = perfdata_open(start, (size_t)(end - start));
         perfdata_next(&data, &entry);) {
        if (strcmp(entry.name, "sun.rt.safepoints") == 0)
            totals.count = entry.value;
        else if (strcmp(entry.name, "sun.rt.safepointSyncTime") == 0)
            totals.sync_nanos = entry.value;
    }
    return totals;
}

/* Without UseCountedLoopSafepoints, which is off on JDK 8 and with the serial and parallel
 * collectors, C2 leaves the polls out of loops over an int. One such loop can run for seconds while
 * all other threads wait. */
bool safepoints_are_quick(struct safepoints since) {
    if (!layout_has(vm.thread_count) || *(const int *)vm.thread_count > MAX_THREADS)
        return false;
    struct safepoints latest = safepoints_read();
    int64_t count = latest.count - since.count, nanos = latest.sync_nanos - since.sync_nanos;
    return flags_is_on("UseCountedLoopSafepoints") ||
           (count > 0 && nanos > 0 && nanos <= count * QUICK_SYNC);
}
