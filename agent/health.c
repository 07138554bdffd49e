#include "agent/health.h"

#include <stdatomic.h>

static _Atomic int64_t totals[HEALTH_FIELD_COUNT];

void health_add(enum health_field field, int64_t amount) {
    atomic_fetch_add_explicit(&totals[field], amount, memory_order_relaxed);
}

int64_t health_get(enum health_field field) {
    return atomic_load_explicit(&totals[field], memory_order_relaxed);
}
