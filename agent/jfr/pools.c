#include "agent/jfr/pools.h"

#include "common/hash.h"
#include "common/jfr/encode.h"

/* A table of lasting ids with this many slots, 64 kB, is kept however little a chunk holds. */
enum { SMALL_CAPACITY = 4096 };

static const enum jfr_type types[POOL_COUNT] = {JFR_THREAD, JFR_STACK_TRACE, JFR_METHOD,
                                                JFR_CLASS,  JFR_SYMBOL,      JFR_PACKAGE};

enum pool pools_of_type(enum jfr_type type) {
    enum pool pool = 0;
    while (pool < POOL_COUNT && types[pool] != type)
        pool++;
    return pool;
}

struct buffer *pools_add_as(struct pools *pools, enum pool pool, uint64_t id) {
    pools->of[pool].count++;
    jfr_put(&pools->of[pool].bytes, id);
    return &pools->of[pool].bytes;
}

struct buffer *pools_add(struct pools *pools, enum pool pool, uint64_t *id) {
    *id = ++pools->of[pool].last_id;
    return pools_add_as(pools, pool, *id);
}

uint64_t pools_lasting_id(struct pools *pools, enum pool pool, uint64_t hash) {
    uint64_t id = map_get(&pools->lasting_ids, hash);
    if (!id) {
        id = ++pools->of[pool].last_id;
        pools->failed |= !map_put(&pools->lasting_ids, hash, id);
    }
    return id;
}

uint64_t pools_remember(struct pools *pools, uint64_t key, uint64_t value) {
    pools->failed |= !map_put(&pools->known, key, value);
    return value;
}

uint64_t pools_symbol(struct pools *pools, const char *text) {
    if (!text)
        return 0;
    uint64_t key = hash_bytes(POOL_SYMBOL, text, strlen(text)), id = map_get(&pools->known, key);
    if (id)
        return id;
    jfr_put_string(pools_add(pools, POOL_SYMBOL, &id), text);
    return pools_remember(pools, key, id);
}

unsigned pools_take(struct pools *pools, struct buffer *out) {
    unsigned taken = 0;
    for (int pool = 0; pool < POOL_COUNT; pool++) {
        struct buffer *bytes = &pools->of[pool].bytes;
        if (pools->of[pool].count == 0)
            continue;
        jfr_put(out, types[pool]);
        jfr_put(out, pools->of[pool].count);
        buffer_append(out, bytes->data, bytes->size);
        pools->failed |= bytes->failed || out->failed;
        pools->of[pool].count = 0;
        buffer_clear(bytes);
        taken++;
    }
    return taken;
}

void pools_end_chunk(struct pools *pools) {
    if (pools->lasting_ids.capacity > SMALL_CAPACITY &&
        pools->lasting_ids.capacity > pools->known.capacity / 4)
        map_free(&pools->lasting_ids);
    map_free(&pools->known);
    for (int pool = 0; pool < POOL_COUNT; pool++) {
        buffer_free(&pools->of[pool].bytes);
        pools->of[pool].count = 0;
    }
    pools->failed = false;
}

void pools_free(struct pools *pools) {
    pools_end_chunk(pools);
    map_free(&pools->lasting_ids);
}

size_t pools_memory(const struct pools *pools) {
    size_t size = (pools->known.capacity + pools->lasting_ids.capacity) * sizeof(struct map_entry);
    for (int pool = 0; pool < POOL_COUNT; pool++)
        size += pools->of[pool].bytes.capacity;
    return size;
}

size_t pools_pending(const struct pools *pools) {
    size_t size = 0;
    for (int pool = 0; pool < POOL_COUNT; pool++)
        size += pools->of[pool].bytes.size;
    return size;
}
