#include "agent/hotspot/collector.h"

#include "agent/arch/safe_fetch.h"
#include "agent/hotspot/flags.h"
#include "agent/hotspot/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/zgc.h"
#include <string.h>

enum kind { UNKNOWN, G1, PARALLEL, CMS, SERIAL, ZGC, SHENANDOAH, KIND_COUNT };

/* JDK 8 can choose the serial collector without setting its flag. */
static const struct {
    const char *flag, *young, *full;
} kinds[KIND_COUNT] = {
    [UNKNOWN] = {"UseEpsilonGC", "N/A", "N/A"},
    [G1] = {"UseG1GC", "G1New", "G1Full"},
    [PARALLEL] = {"UseParallelGC", "ParallelScavenge", "ParallelOld"},
    [CMS] = {"UseConcMarkSweepGC", "ParNew", "ConcurrentMarkSweep"},
    [SERIAL] = {"UseSerialGC", "DefNew", "SerialOld"},
    [ZGC] = {"UseZGC", "Z", "Z"},
    [SHENANDOAH] = {"UseShenandoahGC", "Shenandoah", "Shenandoah"},
};

static const char NO_CAUSE[] = "No GC";

/* The distance between the copies of a ZValue (gc/z/zValue.hpp). */
enum { Z_VALUE_STRIDE = 4096 };

static struct {
    enum kind kind;
    bool has_numa_eden;
    bool has_single_zgc_beside; /* Of the two ZGCs of JDK 21 to 23, the older is in use. */
    const volatile char *cause, *last_cause;
    const volatile int64_t *old_used;
} collector;

void collector_load(void) {
    collector.kind = SERIAL;
    for (enum kind kind = UNKNOWN; kind < KIND_COUNT; kind++)
        if (flags_is_on(kinds[kind].flag))
            collector.kind = kind;
    collector.has_numa_eden = flags_is_on("UseNUMA");
    collector.has_single_zgc_beside = flags_address("ZGenerational") && !zgc_is_in_use();
    collector.cause = perf_counters_find("sun.gc.cause");
    collector.last_cause = perf_counters_find("sun.gc.lastCause");
    collector.old_used = perf_counters_find("sun.gc.generation.1.space.0.used");
}

bool collector_is_zgc(void) { return collector.kind == ZGC; }

bool collector_is_shenandoah(void) { return collector.kind == SHENANDOAH; }

bool collector_is_concurrent(void) { return collector_is_zgc() || collector_is_shenandoah(); }

const char *collector_name(bool is_full) {
    return is_full ? kinds[collector.kind].full : kinds[collector.kind].young;
}

static void copy_cause(char to[COLLECTOR_CAUSE_SIZE], const volatile char *from) {
    size_t length = 0;
    for (; from && length < COLLECTOR_CAUSE_SIZE - 1 && from[length]; length++)
        to[length] = from[length];
    to[length] = '\0';
}

bool collector_is_idle(void) {
    char cause[COLLECTOR_CAUSE_SIZE];
    copy_cause(cause, collector.cause);
    return strcmp(cause, NO_CAUSE) == 0;
}

/* A collection that is a single pause has put the cause back before JVMTI tells of its end. */
void collector_cause(char cause[COLLECTOR_CAUSE_SIZE]) {
    copy_cause(cause, collector_is_idle() ? collector.last_cause : collector.cause);
    if (strcmp(cause, NO_CAUSE) == 0)
        cause[0] = '\0';
}

/* The word at that offset of an object. Gives 0 if either is missing. */
static uintptr_t field(uintptr_t object, uintptr_t offset) {
    return object && layout_has(offset) ? safe_fetch(object + offset) : 0;
}

static int64_t used_in_space(uintptr_t space) {
    bool is_mutable = collector.kind == PARALLEL;
    return (int64_t)(field(space, is_mutable ? vm.mutable_space_top : vm.space_top) -
                     field(space, is_mutable ? vm.mutable_space_bottom : vm.space_bottom));
}

/* Up to JDK 26 the row is the address of a static field, and then an offset in the heap. */
static uintptr_t parallel_generation(uintptr_t heap, uintptr_t row) {
    return safe_fetch(row < SAFE_FETCH_LOWEST_ADDRESS ? heap + row : row);
}

/* With UseNUMA, eden is several spaces, and its top says nothing. */
static int64_t used_by_parallel(uintptr_t heap) {
    if (!LAYOUT_HAS_ALL(vm.parallel_young, vm.parallel_old, vm.parallel_eden, vm.parallel_from,
                        vm.parallel_old_space, vm.mutable_space_top, vm.mutable_space_bottom) ||
        collector.has_numa_eden)
        return -1;
    uintptr_t young = parallel_generation(heap, vm.parallel_young);
    return used_in_space(field(young, vm.parallel_eden)) +
           used_in_space(field(young, vm.parallel_from)) +
           used_in_space(field(parallel_generation(heap, vm.parallel_old), vm.parallel_old_space));
}

/* JDK 8 has its generations in an array. CMS keeps free lists, whose sum only PerfData has. */
static int64_t used_by_generations(uintptr_t heap) {
    uintptr_t young = field(heap, vm.serial_young);
    uintptr_t old = layout_has(vm.serial_old) ? field(heap, vm.serial_old)
                                              : field(heap + sizeof young, vm.serial_young);
    if (!young || (collector.kind == CMS && !collector.old_used) ||
        !LAYOUT_HAS_ALL(vm.serial_eden, vm.serial_from, vm.serial_old_space, vm.space_top,
                        vm.space_bottom))
        return -1;
    return used_in_space(field(young, vm.serial_eden)) +
           used_in_space(field(young, vm.serial_from)) +
           (collector.kind == CMS ? *collector.old_used
                                  : used_in_space(field(old, vm.serial_old_space)));
}

static int64_t used_by_zgc(uintptr_t heap) {
    if (!LAYOUT_HAS_ALL(vm.z_heap, vm.z_allocator))
        return -1;
    if (collector.has_single_zgc_beside)
        return LAYOUT_HAS_ALL(vm.old_z_allocator, vm.old_z_used)
                   ? (int64_t)field(heap + vm.old_z_heap + vm.old_z_allocator, vm.old_z_used)
                   : -1;
    uintptr_t allocator = heap + vm.z_heap + vm.z_allocator, used = 0;
    if (layout_has(vm.z_used))
        return (int64_t)field(allocator, vm.z_used);
    if (!LAYOUT_HAS_ALL(vm.z_partitions, vm.z_partition_used, vm.z_partition_count))
        return -1;
    for (uintptr_t i = 0; i < safe_fetch32(vm.z_partition_count); i++)
        used += field(field(allocator, vm.z_partitions) + i * Z_VALUE_STRIDE, vm.z_partition_used);
    return (int64_t)used;
}

/* The count is in the heap itself, or in another object that the heap points to. */
static int64_t used_by_regions(uintptr_t heap, uintptr_t holder, uintptr_t used) {
    return layout_has(used) ? (int64_t)field(layout_has(holder) ? field(heap, holder) : heap, used)
                            : -1;
}

int64_t collector_used(void) {
    uintptr_t heap = safe_fetch(vm.heap);
    switch (collector.kind) {
    case G1:
        return used_by_regions(heap, vm.g1_allocator, vm.g1_used);
    case SHENANDOAH:
        return used_by_regions(heap, vm.shenandoah_generation, vm.shenandoah_used);
    case PARALLEL:
        return used_by_parallel(heap);
    case SERIAL:
    case CMS:
        return used_by_generations(heap);
    case ZGC:
        return used_by_zgc(heap);
    default:
        return -1;
    }
}
