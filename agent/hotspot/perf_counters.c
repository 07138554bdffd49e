#include "agent/hotspot/perf_counters.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/layout.h"
#include "common/perfdata.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

uintptr_t perf_counters_start(void) {
    if (!LAYOUT_HAS_ALL(vm.perf_start, vm.perf_end))
        return 0;
    uintptr_t start = safe_fetch(vm.perf_start), end = safe_fetch(vm.perf_end);
    uintptr_t top = layout_has(vm.perf_top) ? safe_fetch(vm.perf_top) : end;
    uint8_t magic[4], last;
    return start < top && top <= end && safe_fetch_bytes(magic, start, sizeof magic) &&
                   memcmp(magic, "\xca\xfe\xc0\xc0", sizeof magic) == 0 &&
                   safe_fetch_bytes(&last, end - 1, 1)
               ? start
               : 0;
}

/* The counters that the agent wants are made at start-up, so they come before any entry that
 * another thread may be writing. */
const volatile void *perf_counters_find(const char *name) {
    uintptr_t start = perf_counters_start();
    if (!start)
        return NULL;
    struct perfdata data = perfdata_open((const void *)start, safe_fetch(vm.perf_end) - start);
    data.fault = NULL; /* JDK 8 tells readers to wait until after JVMTI's VMInit. */
    for (struct perf_entry entry; perfdata_next(&data, &entry);)
        if (strcmp(entry.name, name) == 0)
            return data.value;
    return NULL;
}

void perf_counters_remove_file(void) {
    uintptr_t start = layout_has(vm.perf_start) ? *(const uintptr_t *)vm.perf_start : 0;
    FILE *maps = start ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, maps);) {
        line[strcspn(line, "\n")] = '\0';
        if (strtoul(line, NULL, 16) == start && strstr(line, "/hsperfdata_"))
            unlink(strchr(line, '/'));
    }
    fclose(maps);
}
