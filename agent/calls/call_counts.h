/* The counts themselves: two slots for each counted method, entries and then back-edges. Any
 * thread. Nothing here is ever unmapped, since a frame of rewritten code can run on after a
 * recording. */
#pragma once
#include "agent/counters/slots.h"

enum { TALLY_METHODS = 1 << 18, TALLY_PLACE_BITS = 16 };

/* What the helper class reads. A thread's place holds the distance from `nobody` to its block,
 * whose owner is the complement of the thread's id; any other owner means a miss. */
struct call_counts_tables {
    struct slots_block *nobody;
    _Atomic int64_t *places; /* By the low bits of the id. */
    _Atomic int64_t *left;   /* For each slot, the counts until its method is hot; or 0. */
};

extern struct call_counts_tables call_counts_tables;

/* Before all else. Returns false when out of memory. */
bool call_counts_begin(void);

/* Counts one for the calling thread, whose id that is, and gives it its place. */
void call_counts_miss(uint32_t slot, int64_t id);

/* The bytes that the blocks may take. */
void call_counts_allow(size_t bytes);

/* Returns false if the blocks would take too much with that many methods. */
bool call_counts_extend(uint32_t methods);

size_t call_counts_memory(void);

/* Fills in two sums for each of `count` methods. */
void call_counts_sum(uint32_t first, uint32_t count, uint64_t *sums);
