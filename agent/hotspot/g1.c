#include "agent/hotspot/g1.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"

/* Bits of a region's tag. */
enum { CONTINUES = 1, HUMONGOUS = 4 };

static struct {
    uintptr_t regions, count; /* An array of pointers; null for a region that was never used. */
    uintptr_t first, shift;   /* A region's address is (first + index) << shift. */
} g1;

bool g1_load(void) {
    if (!LAYOUT_HAS_ALL(vm.g1_manager, vm.g1_table, vm.g1_table_base, vm.g1_table_count,
                        vm.g1_table_bias, vm.g1_table_shift, vm.g1_region_type, vm.g1_type_tag))
        return false;
    if (!flags_is_on("UseG1GC"))
        return false;
    uintptr_t table = safe_fetch(vm.heap) + vm.g1_manager + vm.g1_table;
    g1.regions = safe_fetch(table + vm.g1_table_base);
    g1.count = safe_fetch(table + vm.g1_table_count);
    g1.first = safe_fetch(table + vm.g1_table_bias);
    g1.shift = safe_fetch32(table + vm.g1_table_shift);
    return g1.shift >= G1_LEAST_REGION_SHIFT && g1.shift < 32;
}

bool g1_is_humongous(uintptr_t address) {
    uintptr_t index = (address >> g1.shift) - g1.first;
    if (index >= g1.count || address != (g1.first + index) << g1.shift)
        return false;
    uintptr_t region = safe_fetch(g1.regions + index * sizeof region);
    uint32_t tag = region ? safe_fetch32(region + vm.g1_region_type + vm.g1_type_tag) : 0;
    return (tag & (HUMONGOUS | CONTINUES)) == HUMONGOUS;
}

void g1_list_humongous(void (*take)(void *context, uintptr_t address), void *context) {
    for (uintptr_t number = g1.first; number < g1.first + g1.count; number++)
        if (g1_is_humongous(number << g1.shift))
            take(context, number << g1.shift);
}
