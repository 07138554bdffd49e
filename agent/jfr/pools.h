/* A chunk's constant pools: what has been written once already, and what the next flush adds.
 * The writer thread only. All zeros is empty. */
#pragma once
#include "common/buffer.h"
#include "common/jfr/schema.h"
#include "common/map.h"

enum pool {
    POOL_THREAD,
    POOL_STACK,
    POOL_METHOD,
    POOL_CLASS,
    POOL_SYMBOL,
    POOL_CONTEXT,
    POOL_SERIES,
    POOL_COUNT
};

struct pools {
    struct map known; /* Keyed by hashes, each kind with a seed of its own. */
    struct {
        struct buffer bytes;
        uint32_t count;
        uint64_t last_id; /* Ids only grow: readers carry pools over from chunk to chunk. */
    } of[POOL_COUNT];
    bool failed; /* Out of memory: the next flush must not be written. */
};

/* POOL_COUNT for a type whose entries are fixed. */
enum pool pools_of_type(enum jfr_type type);

/* Starts an entry with a new id, and returns the buffer that takes its fields. */
struct buffer *pools_add(struct pools *pools, enum pool pool, uint64_t *id);

/* The same with an id of the caller's. */
struct buffer *pools_add_as(struct pools *pools, enum pool pool, uint64_t id);

/* Notes a value other than 0 for the rest of the chunk, and returns it. */
uint64_t pools_remember(struct pools *pools, uint64_t key, uint64_t value);

/* The id of a symbol, or 0 for NULL. */
uint64_t pools_symbol(struct pools *pools, const char *text);

/* Moves the new entries to `out`, as file_append takes them. Returns the number of pools. */
unsigned pools_take(struct pools *pools, struct buffer *out);

/* Forgets everything but the ids, and frees the memory. */
void pools_end_chunk(struct pools *pools);

size_t pools_memory(const struct pools *pools);
size_t pools_pending(const struct pools *pools);
