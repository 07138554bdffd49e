#include "agent/base/health.h"

#include <stdatomic.h>

static _Atomic int64_t totals[HEALTH_FIELD_COUNT];

void health_add(enum health_field field, int64_t amount) {
    atomic_fetch_add_explicit(&totals[field], amount, memory_order_relaxed);
}

int64_t health_get(enum health_field field) {
    return atomic_load_explicit(&totals[field], memory_order_relaxed);
}

struct perf_entry health_entry(enum health_field field) {
#define AS_ENTRY(name, unit, description) {"sampler." #name, NULL, 0, ENTRY_OF_##unit},
#define ENTRY_OF_COUNT PERF_COUNTER, PERF_EVENTS
#define ENTRY_OF_NANOS PERF_COUNTER, PERF_TICKS
#define ENTRY_OF_BYTES PERF_VARIABLE, PERF_BYTES
    static const struct perf_entry entries[] = {HEALTH_FIELDS(AS_ENTRY)};
    struct perf_entry entry = entries[field];
    entry.value = health_get(field);
    return entry;
}
