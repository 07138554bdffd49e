/* The waits for locks that are under way. The waiting thread adds and removes its own. The writer
 * thread can take over the part that has passed, so that each moment is recorded by just one of the
 * two. Lock-free; never in a signal handler. */
#pragma once
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A monitor's waiter is its Java thread id, since a virtual thread can resume on another carrier. A
 * park's waiter is its tid. */
enum wait_kind { WAIT_MONITOR, WAIT_PARK, WAIT_KINDS };

/* Times are on the clock of now(). A slot can go to another wait at any moment. Each has
 * a cache line, since threads that contend often have neighbouring ids. */
struct wait_slot {
    alignas(64) _Atomic int64_t waiter;
    _Atomic int64_t began;   /* The wait's start, which can be several parks ago. */
    _Atomic int64_t entered; /* When the slot was taken, which tells its uses apart. */
    _Atomic int64_t since;   /* The start of what is not yet recorded; 0 outside a wait. */
    /* Another thread sets this to an id of lock_table.h, to have the waiter follow its lock. */
    _Atomic uint32_t lock_to_follow;

    /* For a monitor. */
    _Atomic uint32_t line;        /* As in contention.h. Whoever takes it out leaves that line. */
    _Atomic uint64_t first_owner; /* When the wait began; as from lock_owner_pack. */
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

/* Takes the value out of a slot's field, which is cheap if that is 0. */
static inline uint32_t wait_table_take_field(_Atomic uint32_t *field) {
    return *field ? atomic_exchange(field, 0) : 0;
}

/* Frees the slots of all monitors, while no thread adds one. */
void wait_table_clear_monitors(void);

/* The slot of some monitor's waiter, from *position on, which starts as 0; NULL if none is left. */
struct wait_slot *wait_table_next_monitor(uint32_t *position);

/* Takes the `line` out of some monitor's slot, from *position on, which starts as 0. Returns 0 if
 * none is left. */
uint32_t wait_table_take_next_line(uint32_t *position);
