/* A chunk's constant pools: an index of the entries that the chunk has, and the entries that the
 * next flush adds. The writer thread only. All zeros is empty. */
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
    POOL_PACKAGE,
    POOL_COUNT
};

struct pools {
    struct map known;       /* From an entry's hash to its id. Each kind of key has its own seed. */
    struct map lasting_ids; /* See pools_lasting_id. */
    struct {
        struct buffer bytes;
        uint32_t count;
        uint64_t last_id; /* Ids only grow: readers carry pools over from chunk to chunk. */
    } of[POOL_COUNT];
    bool failed; /* Out of memory: the next flush must not be written. */
};

/* Returns POOL_COUNT for a type whose pool is fixed. */
enum pool pools_of_type(enum jfr_type type);

/* Starts an entry with a new id, and returns the buffer that takes its fields. */
struct buffer *pools_add(struct pools *pools, enum pool pool, uint64_t *id);

/* As pools_add, with an id that the caller has chosen. */
struct buffer *pools_add_as(struct pools *pools, enum pool pool, uint64_t id);

/* Returns the id for the entry whose content has this hash: the one that it had in earlier chunks,
 * or a new one. Those are forgotten when there are far more than a chunk uses. */
uint64_t pools_lasting_id(struct pools *pools, enum pool pool, uint64_t hash);

/* Stores `value`, which must not be 0, in `known` until the chunk ends. Returns `value`. */
uint64_t pools_remember(struct pools *pools, uint64_t key, uint64_t value);

/* The id of a symbol, or 0 for NULL. */
uint64_t pools_symbol(struct pools *pools, const char *text);

/* Moves the new entries to `out`, as file_append takes them. Returns the number of pools. */
unsigned pools_take(struct pools *pools, struct buffer *out);

/* Forgets all entries and frees their memory. Ids go on from where they were. */
void pools_end_chunk(struct pools *pools);

/* As pools_end_chunk, and frees the lasting ids too. */
void pools_free(struct pools *pools);

size_t pools_memory(const struct pools *pools);
/* The bytes that the next pools_take would move. */
size_t pools_pending(const struct pools *pools);
