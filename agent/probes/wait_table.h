/* The waits for locks that are under way. The waiting thread adds and removes its own. The writer
 * thread can take over the part that has passed, so that each moment is recorded by just one of the
 * two. Lock-free; never in a signal handler. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A monitor's waiter is its Java thread id, since a virtual thread can resume on another carrier. A
 * park's waiter is its tid. */
enum wait_kind { WAIT_MONITOR, WAIT_PARK, WAIT_KINDS };

/* Times are on the clock of now(). A slot can go to another wait at any moment. */
struct wait_slot {
    _Atomic int64_t waiter;
    _Atomic int64_t began;   /* The wait's start, which can be several parks ago. */
    _Atomic int64_t entered; /* When the slot was taken, which tells its uses apart. */
    _Atomic int64_t since;   /* The start of what is not yet recorded; 0 outside a wait. */
    _Atomic uint32_t lock;   /* A monitor's id in lock_table.h. Whoever takes it out unpins it. */
};

/* Before wait_table_add; one call at a time. Returns false when out of memory. */
bool wait_table_create(void);

/* The waiter only. Returns NULL if there is no room. */
struct wait_slot *wait_table_add(enum wait_kind kind, int64_t waiter, int64_t began, int64_t since,
                                 int64_t entered);

/* Returns NULL if the waiter has no slot. */
struct wait_slot *wait_table_find(enum wait_kind kind, int64_t waiter);

/* The waiter only. Frees the slot, and returns `since` and `began` as they last were. The wait's
 * end must be read from the clock afterwards, so that it is not before `since`. */
int64_t wait_table_remove(struct wait_slot *slot, int64_t *began);

/* Takes over the time from `since`, as read from the slot, to `until`, which has passed. Returns
 * false if the waiter has removed the wait, and so records that time itself. */
static inline bool wait_table_take(struct wait_slot *slot, int64_t since, int64_t until) {
    return atomic_compare_exchange_strong(&slot->since, &since, until);
}

/* Frees the slots of all monitors, while no thread adds one. */
void wait_table_clear_monitors(void);

/* Takes the `lock` out of some monitor's slot, from *position on, which starts as 0. Returns 0 if
 * none is left. */
uint32_t wait_table_take_next_lock(uint32_t *position);
