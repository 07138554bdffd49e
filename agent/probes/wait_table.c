#include "agent/probes/wait_table.h"

#include "agent/base/pages.h"
#include "common/hash.h"

enum { SLOTS = 1 << 15, PROBE_LENGTH = 8 };

static _Atomic(struct wait_slot *) slots; /* A hash table for each kind. */

bool wait_table_create(void) {
    if (!slots)
        slots = pages_reserve((size_t)WAIT_KINDS * SLOTS * sizeof(struct wait_slot));
    return slots != NULL;
}

/* Ids come in runs. The first probe keeps a run on few pages, and the others leave it. */
static struct wait_slot *slot_at(enum wait_kind kind, int64_t waiter, unsigned probe) {
    uint64_t index = probe ? hash_word(probe, (uint64_t)waiter) : (uint64_t)waiter;
    return slots + (size_t)kind * SLOTS + index % SLOTS;
}

struct wait_slot *wait_table_add(enum wait_kind kind, int64_t waiter, int64_t began, int64_t since,
                                 int64_t entered) {
    for (unsigned probe = 0; probe < PROBE_LENGTH; probe++) {
        struct wait_slot *slot = slot_at(kind, waiter, probe);
        if (slot->waiter != waiter &&
            !atomic_compare_exchange_strong(&slot->waiter, &(int64_t){0}, waiter))
            continue;
        atomic_store_explicit(&slot->began, began, memory_order_release);
        atomic_store_explicit(&slot->entered, entered, memory_order_release);
        /* Last, since readers take the slot for unused until it is set. */
        atomic_store_explicit(&slot->since, since, memory_order_release);
        return slot;
    }
    return NULL;
}

struct wait_slot *wait_table_find(enum wait_kind kind, int64_t waiter) {
    for (unsigned probe = 0; slots && waiter && probe < PROBE_LENGTH; probe++)
        if (slot_at(kind, waiter, probe)->waiter == waiter)
            return slot_at(kind, waiter, probe);
    return NULL;
}

int64_t wait_table_remove(struct wait_slot *slot, int64_t *began) {
    int64_t since = atomic_exchange(&slot->since, 0);
    *began = slot->began;
    atomic_store_explicit(&slot->waiter, 0, memory_order_release);
    return since;
}

void wait_table_clear_monitors(void) {
    for (int64_t i = 0; i < SLOTS; i++)
        if (slot_at(WAIT_MONITOR, i, 0)->waiter)
            wait_table_remove(slot_at(WAIT_MONITOR, i, 0), &(int64_t){0});
}

struct wait_slot *wait_table_next_monitor(uint32_t *position) {
    while (slots && *position < SLOTS) {
        struct wait_slot *slot = slot_at(WAIT_MONITOR, (*position)++, 0);
        if (slot->waiter)
            return slot;
    }
    return NULL;
}

uint32_t wait_table_take_next_line(uint32_t *position) {
    uint32_t line = 0;
    while (!line && *position < SLOTS)
        line = wait_table_take_field(&slot_at(WAIT_MONITOR, (*position)++, 0)->line);
    return line;
}
