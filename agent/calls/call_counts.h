/* The counts of calls. Each counted method has two slots: its entries, then its back-edges. Each
 * thread has a block of slots to itself. Any thread, never a signal handler. The tables are never
 * unmapped, since a frame of rewritten code can go on running after a recording. */
#pragma once
#include "agent/counters/slots.h"

enum { CALL_COUNTS_MAX_METHODS = 1 << 18, CALL_COUNTS_PLACE_BITS = 16 };

/* The tables that the helper class reads (see helper.c). A thread's element of `places` is the
 * distance from `nobody`, a block that no thread owns, to the thread's block. That block's owner is
 * the complement of the thread's id. Any other owner is a miss. */
struct call_counts_tables {
    struct slots_block *nobody;
    _Atomic int64_t *places; /* Indexed by the low bits of Thread.getId(). */
    _Atomic int64_t *left;   /* For each slot, the counts until its method is hot; or 0. */
};

extern struct call_counts_tables call_counts_tables;

/* Call it before the rest. Returns false when out of memory. */
bool call_counts_begin(void);

/* The helper's slow path. Counts one for the calling thread, whose Thread.getId() is `id`, and
 * enters the thread's block in `places`. */
void call_counts_miss(uint32_t slot, int64_t id);

/* Sets how many bytes the blocks may take. */
void call_counts_allow(size_t bytes);

/* Makes room for that many methods in all. Returns false if the blocks would take too much. */
bool call_counts_extend(uint32_t methods);

size_t call_counts_memory(void);

/* Sums all threads' counts for `count` methods from number `first` on: two sums for each. */
void call_counts_sum(uint32_t first, uint32_t count, uint64_t *sums);
